//! The limits of a Vulkan device that a plan can depend on, whatever its sizes.

/// How a need compares with what a device has.
#[derive(Clone, Copy)]
enum Rule {
    AtLeast,
    /// An alignment: the device's must not be coarser.
    AtMost,
    /// Flags, all of which the device must have.
    Flags,
}

macro_rules! limits {
    ($($variant:ident $name:literal $rule:ident,)*) => {
        /// A member of one of Vulkan's property structures.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Limit {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in the Vulkan specification.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            fn rule(self) -> Rule {
                match self {
                    $(Self::$variant => Rule::$rule,)*
                }
            }
        }
    };
}

limits! {
    PushConstantsSize "maxPushConstantsSize" AtLeast,
    BoundDescriptorSets "maxBoundDescriptorSets" AtLeast,
    StageSamplers "maxPerStageDescriptorSamplers" AtLeast,
    StageUniformBuffers "maxPerStageDescriptorUniformBuffers" AtLeast,
    StageStorageBuffers "maxPerStageDescriptorStorageBuffers" AtLeast,
    StageSampledImages "maxPerStageDescriptorSampledImages" AtLeast,
    StageStorageImages "maxPerStageDescriptorStorageImages" AtLeast,
    ImageArrayLayers "maxImageArrayLayers" AtLeast,
    FramebufferLayers "maxFramebufferLayers" AtLeast,
    ColorAttachments "maxColorAttachments" AtLeast,
    VertexInputBindings "maxVertexInputBindings" AtLeast,
    VertexInputAttributes "maxVertexInputAttributes" AtLeast,
    VertexInputBindingStride "maxVertexInputBindingStride" AtLeast,
    VertexInputAttributeOffset "maxVertexInputAttributeOffset" AtLeast,
    TessellationPatchSize "maxTessellationPatchSize" AtLeast,
    SamplerAnisotropy "maxSamplerAnisotropy" AtLeast,
    SamplerLodBias "maxSamplerLodBias" AtLeast,
    WorkgroupInvocations "maxComputeWorkGroupInvocations" AtLeast,
    WorkgroupBytes "maxComputeSharedMemorySize" AtLeast,
    WorkgroupWidth "maxComputeWorkGroupSize[0]" AtLeast,
    WorkgroupHeight "maxComputeWorkGroupSize[1]" AtLeast,
    WorkgroupDepth "maxComputeWorkGroupSize[2]" AtLeast,
    TaskInvocations "maxTaskWorkGroupInvocations" AtLeast,
    MeshInvocations "maxMeshWorkGroupInvocations" AtLeast,
    UniformOffsetAlignment "minUniformBufferOffsetAlignment" AtMost,
    StorageOffsetAlignment "minStorageBufferOffsetAlignment" AtMost,
    TexelOffsetAlignment "minTexelBufferOffsetAlignment" AtMost,
    ColorSampleCounts "framebufferColorSampleCounts" Flags,
    IntegerSampleCounts "framebufferIntegerColorSampleCounts" Flags,
    DepthSampleCounts "framebufferDepthSampleCounts" Flags,
    StencilSampleCounts "framebufferStencilSampleCounts" Flags,
    StorageSampleCounts "storageImageSampleCounts" Flags,
    IndependentResolveNone "independentResolveNone" AtLeast,
    SubgroupOperations "subgroupSupportedOperations" Flags,
    SubgroupStages "subgroupSupportedStages" Flags,
}

impl Limit {
    /// The need that covers both `a` and `b`.
    pub(super) fn stricter(self, a: u64, b: u64) -> u64 {
        match self.rule() {
            Rule::AtLeast => a.max(b),
            Rule::AtMost => a.min(b),
            Rule::Flags => a | b,
        }
    }

    /// Whether a device's value meets the need.
    pub(super) fn meets(self, needed: u64, offered: u64) -> bool {
        self.stricter(needed, offered) == offered
    }

    /// The need in words, beside what the device has.
    pub(super) fn describe(self, needed: u64, offered: u64) -> String {
        let name = self.name();
        match self.rule() {
            Rule::AtLeast => format!("{name} of at least {needed} (it has {offered})"),
            Rule::AtMost => format!("{name} of at most {needed} (it has {offered})"),
            Rule::Flags => format!("{name} with the flags {needed:#x} (it has {offered:#x})"),
        }
    }
}
