// The attachments of the scene's pass.

#if VELOCITY
#include "std/temporal/velocity.wgsl"
#endif

struct Targets {
    @location(0) color: vec4f,
#if VELOCITY
    @location(1) velocity: vec4f,
#endif
}
