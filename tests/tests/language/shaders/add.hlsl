struct Push { uint k; };
[[vk::push_constant]] ConstantBuffer<Push> push;
[[vk::binding(0)]] RWStructuredBuffer<uint> sink;
[[vk::binding(1)]] StructuredBuffer<uint> numbers;

[numthreads(1, 1, 1)]
void add(uint3 id : SV_DispatchThreadID) {
    sink[id.x] = numbers[id.x] + id.x + push.k + EXTRA;
}
