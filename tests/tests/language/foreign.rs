//! What plans say of foreign shaders that need more than every device has.

use rgraph_plan::{Access, Graph, Schedule, Scope, Stages, Usage};

use crate::kit::{Case, graph, resource};

fn foreign(name: &str) -> Graph {
    graph(&Case::named(&format!("foreign/{name}")).text, Schedule::Balanced)
}

/// Whether some barrier before a pass makes `name` ready for all of this.
fn waits(graph: &Graph, name: &str, stages: Stages, access: Access) -> bool {
    let mut barriers = graph.variants[0].steps.iter().flat_map(|step| &step.barriers);
    barriers.any(|it| {
        it.slice.resource == resource(graph, name) && it.dst | Scope::new(stages, access) == it.dst
    })
}

#[test]
fn a_buffer_reached_by_address_has_one_and_gets_its_barrier() {
    let graph = foreign("device_address");
    assert!(graph[resource(&graph, "list")].usage.contains(Usage::DEVICE_ADDRESS));
    assert!(waits(&graph, "list", Stages::COMPUTE_SHADER, Access::SHADER_STORAGE_READ));
}

#[test]
fn a_bindless_table_is_sized_and_filled_by_the_host() {
    let graph = foreign("bindless_table");
    let table = graph.set_layouts.iter().find(|set| set.host).unwrap();
    assert_eq!(table.bindings[1].count, None);
    assert!(graph.passes[1].pipelines()[0].descriptors.is_empty());
    assert!(waits(&graph, "mirror", Stages::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ));
}

#[test]
fn a_task_stage_waits_for_its_buffer() {
    let (stages, access) = (
        Stages::TASK_SHADER | Stages::DRAW_INDIRECT,
        Access::SHADER_STORAGE_READ | Access::INDIRECT_COMMAND_READ,
    );
    assert!(waits(&foreign("mesh"), "counts", stages, access));
}

#[test]
fn a_ray_query_waits_for_the_build() {
    assert!(waits(
        &foreign("ray_query"),
        "scene",
        Stages::COMPUTE_SHADER,
        Access::ACCELERATION_STRUCTURE_READ
    ));
}
