#version 460
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint groups = 1;
layout(binding = 0) readonly buffer Before { uint before; };
layout(binding = 1) buffer Tally { uint tally; };
layout(binding = 2) buffer Commands { uint commands[5]; };
layout(binding = 3) buffer Draws { uint draws; };
layout(binding = 4) buffer Launch { uint launch[3]; };

void main() {
    tally = before + 1;
    commands = uint[](6, 1, 0, 0, 0);
    draws = 1;
    launch = uint[](groups, 1, 1);
}
