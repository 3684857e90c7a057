#version 450
layout(local_size_x_id = 0) in;
struct Item { mat4 turn; vec4 color; };
layout(binding = 0) buffer Items { Item items[]; };

void main() {
    mat4 turn = mat4(0);
    turn[3][0] = gl_GlobalInvocationID.x + 1;
    items[gl_GlobalInvocationID.x] = Item(turn, vec4(GAIN));
}
