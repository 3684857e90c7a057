struct Seed {
    vec2 center;
    float radius;
    float age;
};
