//! The rarer ways for a shader to reach a resource. Where the device lacks the feature for one,
//! the test is that the graph is refused by that feature's name.

use std::sync::Arc;

use rgraph_host::{Gpu, Runner};
use rgraph_plan::{Feature, FormatFeatures, Graph, Requirements};
use rgraph_runtime::{
    HostPass, ImportAccelerationStructure, Program, ProgramSettings, ash, bytemuck, vk,
};
use rgraph_tests::gpu::*;

use crate::imports::filled;
use crate::{assert_refused, format, nothing};

fn glsl_graph(text: &str, shader: &str) -> Arc<Graph> {
    let shader = format!("#version 460\n{shader}");
    compile(
        text,
        &[("test.comp", &shader), ("kit.wgsl", include_str!("kit.wgsl"))],
        Default::default(),
    )
}

fn with_feature(graph: &Arc<Graph>, feature: Feature, test: impl FnOnce(&Gpu)) {
    let needs = Requirements::of(graph);
    assert!(needs.features.contains(&feature));
    with_device(Requirements::default(), needs, |gpu| {
        if gpu.device().has(feature) {
            return test(gpu);
        }
        let made = Runner::new(
            gpu,
            &program(gpu.device(), graph),
            &config(graph, [1, 1], &[]),
            Default::default(),
        );
        assert_refused(made, feature.name());
    });
}

#[test]
fn texel_buffers_and_volumes() {
    let graph = glsl_graph(
        r#"graph Test {
            import buffer bytes: u32[1]
            export buffer wide: u32[4]
            export image volume: R32_UINT @ 1x2x2
            compute Spread { shader "test.comp"; sample bytes.view(R8_UINT); write wide.view(R32_UINT), volume; dispatch count 4 }
        }"#,
        "layout(binding = 0) uniform utextureBuffer bytes;
        layout(binding = 1, r32ui) writeonly uniform uimageBuffer wide;
        layout(binding = 2, r32ui) writeonly uniform uimage3D volume;
        void main() {
            int at = int(gl_GlobalInvocationID.x);
            imageStore(wide, at, texelFetch(bytes, at));
            imageStore(volume, ivec3(0, at % 2, at / 2), texelFetch(bytes, at) + 1);
        }",
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        for first in [1, 50] {
            let bytes = gpu.buffer_with(&[first, 2, 3, 4]).unwrap();
            frame(&mut runner, |frame| frame.import_buffer("bytes", bytes.import()));
        }
        assert_eq!(
            [read(&mut runner, "wide"), read(&mut runner, "volume")],
            [[50, 2, 3, 4], [51, 3, 4, 5]]
        );
    });
}

#[test]
fn a_texel_view_must_allow_the_usage_that_the_host_added() {
    let graph = glsl_graph(
        r#"graph Test {
            import buffer triples: u32[3]
            export buffer result: u32[1]
            compute Last { shader "test.comp"; sample triples.view(R32G32B32_UINT); write result; dispatch count 1 }
        }"#,
        "layout(binding = 0) uniform utextureBuffer triples;
        layout(binding = 1) writeonly buffer Out { uint at[]; } result;
        void main() { result.at[0] = texelFetch(triples, 0).z; }",
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        let usage = runner.instance().buffer_shape("triples").unwrap().usage;
        let [wide, narrow] = [gpu.buffer(12), gpu.buffer_for(12, usage)].map(Result::unwrap);
        let outcome = try_submit(&mut runner, |it| it.import_buffer("triples", wide.import()));
        let features = gpu.capabilities().format(format("R32G32B32_UINT"));
        if !features.contains(FormatFeatures::STORAGE_TEXEL_BUFFER) {
            assert_refused(outcome, "STORAGE_TEXEL_BUFFER, but the graph needs one without it");
        }
        narrow.write(0, bytemuck::cast_slice(&[4_u32, 5, 6])).unwrap();
        frame(&mut runner, |it| it.import_buffer("triples", narrow.import()));
        assert_eq!(read(&mut runner, "result"), [6]);
    });
}

#[test]
fn the_host_pushes_the_address_of_a_one_frame_buffer() {
    let graph = glsl_graph(
        r#"graph Test {
            buffer scratch: u32[2]
            export buffer result: u32[2]
            compute Poke { shader "test.comp"; write scratch unbound; dispatch count 2 }
            transfer Out { copy scratch to result }
        }"#,
        "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
        layout(push_constant) uniform Push { Words words; };
        void main() { words.at[gl_GlobalInvocationID.x] = 60 + gl_GlobalInvocationID.x; }",
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        frame(&mut runner, |frame| {
            // SAFETY: there are no imports.
            let address =
                unsafe { frame.resources_of("Poke") }?.buffer("scratch")?.address.unwrap();
            frame.push("Poke", &address)
        });
        assert_eq!(read(&mut runner, "result"), [60, 61]);
    });
}

#[test]
fn the_host_sizes_a_table() {
    let graph = glsl_graph(
        r#"set Out { 0: buffer<u32> }
        host set Table { 0: image[] }
        layout Bindless { set 0 = Out, set 1 = Table }
        graph Test {
            export buffer result: u32[3]
            compute Look { shader "test.comp"; layout Bindless; write result; dispatch count 3 }
        }"#,
        "#extension GL_EXT_nonuniform_qualifier : require
        #extension GL_EXT_samplerless_texture_functions : require
        layout(set = 0, binding = 0) writeonly buffer Out { uint at[]; } result;
        layout(set = 1, binding = 0) uniform utexture2D table[];
        void main() { uint at = gl_GlobalInvocationID.x; result.at[at] = texelFetch(table[nonuniformEXT(2 - at)], ivec2(0), 0).x; }",
    );
    with_feature(&graph, Feature::RuntimeDescriptorArray, |gpu| {
        assert_refused(program(gpu.device(), &graph).set_layout("Table"), "has no length");
        let settings =
            ProgramSettings { array_sizes: vec![("Table".into(), 0, 3)], ..Default::default() };
        let textures = [4, 5, 6].map(|value| filled(gpu, [1, 1], value));
        // SAFETY: the graph is the compiler's, and the set is given none of its descriptors.
        let (program, set) = unsafe {
            let program = Program::new(gpu.device(), graph.clone(), settings).unwrap();
            let set = gpu.descriptor_set(
                &program,
                "Table",
                &textures.each_ref().map(|it| (0, it.descriptor())),
                [],
            );
            (program, set.unwrap())
        };
        let mut runner =
            Runner::new(gpu, &program, &config(&graph, [1, 1], &[]), Default::default()).unwrap();
        frame(&mut runner, |frame| frame.host_set("Table", set.raw()));
        assert_eq!(read(&mut runner, "result"), [6, 5, 4]);
    });
}

#[test]
fn a_shader_traces_what_the_host_builds() {
    let graph = glsl_graph(
        r#"graph Test {
            import acceleration_structure world
            export buffer result: u32[1]
            compute Build { build world }
            compute Trace { shader "test.comp"; trace world; write result; dispatch count 1 }
        }"#,
        "#extension GL_EXT_ray_query : require
        layout(binding = 0) uniform accelerationStructureEXT world;
        layout(binding = 1) writeonly buffer Out { uint at[]; } result;
        void main() {
            rayQueryEXT ray;
            rayQueryInitializeEXT(ray, world, 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 1);
            while (rayQueryProceedEXT(ray)) {}
            result.at[0] = 70 + rayQueryGetIntersectionTypeEXT(ray, true);
        }",
    );
    with_feature(&graph, Feature::RayQuery, |gpu| {
        /// Ample for a structure with nothing in it, and for aligning its scratch space.
        const BYTES: u64 = 1 << 20;
        let mut runner = runner(gpu, &graph, [1, 1]);
        assert_refused(try_submit(&mut runner, nothing), "import `world`");
        let (device, scratch) = (gpu.device().raw(), gpu.buffer(BYTES).unwrap());
        let functions =
            ash::khr::acceleration_structure::Device::new(gpu.device_info().instance, device);
        let top = vk::AccelerationStructureTypeKHR::TOP_LEVEL;
        // SAFETY: each object is made before its use, and destroyed after the frame has finished.
        unsafe {
            let usage = vk::BufferUsageFlags::ACCELERATION_STRUCTURE_STORAGE_KHR
                | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
            let buffer = device
                .create_buffer(&vk::BufferCreateInfo::default().size(BYTES).usage(usage), None)
                .unwrap();
            let (requirements, location) = (
                device.get_buffer_memory_requirements(buffer),
                rgraph_runtime::MemoryLocation::Device,
            );
            let request = rgraph_runtime::MemoryRequest {
                name: "world",
                requirements,
                location,
                linear: true,
                dedicated: None,
                device_address: true,
            };
            let memory = gpu.device_info().allocator.allocate(&request).unwrap();
            device.bind_buffer_memory(buffer, memory.memory, memory.offset).unwrap();
            let info = vk::AccelerationStructureCreateInfoKHR::default()
                .buffer(buffer)
                .size(BYTES)
                .ty(top);
            let world = functions.create_acceleration_structure(&info, None).unwrap();

            let mut frame = runner.begin().unwrap();
            frame
                .import_acceleration_structure("world", ImportAccelerationStructure::new(world))
                .unwrap();
            frame
                .submit(&mut |pass: &mut HostPass<'_>| {
                    let address = vk::DeviceOrHostAddressConstKHR {
                        device_address: scratch.address().unwrap(),
                    };
                    let instances =
                        vk::AccelerationStructureGeometryInstancesDataKHR::default().data(address);
                    let geometry = [vk::AccelerationStructureGeometryKHR::default()
                        .geometry_type(vk::GeometryTypeKHR::INSTANCES)
                        .geometry(vk::AccelerationStructureGeometryDataKHR { instances })];
                    let info = vk::AccelerationStructureBuildGeometryInfoKHR::default()
                        .ty(top)
                        .dst_acceleration_structure(pass.acceleration_structure("world")?)
                        .geometries(&geometry)
                        .scratch_data(vk::DeviceOrHostAddressKHR {
                            device_address: (address.device_address + 1)
                                .next_multiple_of(BYTES / 4),
                        });
                    functions.cmd_build_acceleration_structures(
                        pass.command_buffer(),
                        &[info],
                        &[&[Default::default()]],
                    );
                    Ok(())
                })
                .unwrap();
            assert_eq!(runner.read("result").unwrap(), bytemuck::bytes_of(&70_u32));
            functions.destroy_acceleration_structure(world, None);
            device.destroy_buffer(buffer, None);
            gpu.device_info().allocator.free(memory);
        }
    });
}
