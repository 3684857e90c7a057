[[vk::binding(0)]] Texture2D<uint> source;

[shader("vertex")]
float4 cover(uint index : SV_VertexID) : SV_Position {
    return float4(4.0 * float2(index & 1, index >> 1) - 1.0, 0.0, 1.0);
}

[shader("fragment")]
uint triple(float4 at : SV_Position) : SV_Target {
    return 3 * source.Load(int3(int2(at.xy), 0));
}
