[[vk::binding(0)]] ByteAddressBuffer pairs;
[[vk::binding(1)]] RWByteAddressBuffer numbers;

[numthreads(1, 1, 1)]
void sum(uint3 id : SV_DispatchThreadID) {
    numbers.Store(4 * id.x, pairs.Load(8 * id.x) + pairs.Load(8 * id.x + 4) + id.x);
}
