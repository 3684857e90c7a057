struct Item { float4x4 turn; float4 color; };
struct Lists { StructuredBuffer<Item> items; RWStructuredBuffer<Item> turned; };
ParameterBlock<Lists> lists;

[shader("compute")] [numthreads(4, 1, 1)]
void turn(uint3 id : SV_DispatchThreadID) {
    Item item = lists.items[id.x];
    item.color = mul(item.turn, item.color);
    lists.turned[id.x] = item;
}
