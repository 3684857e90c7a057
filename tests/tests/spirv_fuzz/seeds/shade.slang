struct Light { float3x4 turn; float steps[2]; float4x4 cascades[2]; };
StructuredBuffer<Light> lights;
ConstantBuffer<Light> sun;
Texture2D albedo;
SamplerState bilinear;

[shader("fragment")]
float4 main(float2 uv : UV, uniform uint index) : SV_Target {
    return albedo.Sample(bilinear, uv) * lights[index].turn[0] * sun.steps[index];
}
