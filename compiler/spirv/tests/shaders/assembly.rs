//! What compilers seldom emit, written as SPIR-V assembly.

use rgraph_plan::ShaderStage::{Compute, Vertex};

use crate::support::*;

/// Four buffers of one float, `a` to `d`, and two storage images, `i` and `j`.
pub fn module(decorations: &str, globals: &str, body: &str, functions: &str) -> String {
    let each = |line: fn(usize, &str) -> String| -> String {
        ["a", "b", "c", "d", "i", "j"].iter().enumerate().map(|(at, name)| line(at, name)).collect()
    };
    let names = each(|_, name| format!("OpName %{name} \"{name}\"\n"));
    let numbers = each(|at, name| format!("OpDecorate %{name} Binding {at}\n"));
    format!(
        "OpCapability Shader\nOpCapability VariablePointers\nOpExtension \"SPV_EXT_future\"
        %glsl = OpExtInstImport \"GLSL.std.450\"
        %notes = OpExtInstImport \"NonSemantic.Notes\"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\"
        OpEntryPoint Vertex %other \"main\"
        OpExecutionMode %main LocalSize 2 3 4
        {names}{numbers}{decorations}
        OpDecorate %Block Block
        OpDecorate %set DescriptorSet 1
        OpDecorate %first Offset 0
        %set = OpDecorationGroup
        %first = OpDecorationGroup
        OpGroupDecorate %set %a %b %c %d %i %j
        OpGroupMemberDecorate %first %Block 0
        %void = OpTypeVoid\n%Main = OpTypeFunction %void
        %bool = OpTypeBool\n%u32 = OpTypeInt 32 0\n%f32 = OpTypeFloat 32
        %yes = OpConstantTrue %bool\n%zero = OpConstant %u32 0\n%two = OpConstant %u32 2
        %one = OpConstant %f32 1
        %Block = OpTypeStruct %f32
        %pBlock = OpTypePointer StorageBuffer %Block\n%pf32 = OpTypePointer StorageBuffer %f32
        %Image = OpTypeImage %f32 1D 0 0 0 2 R32f\n%pImage = OpTypePointer UniformConstant %Image
        %a = OpVariable %pBlock StorageBuffer\n%b = OpVariable %pBlock StorageBuffer
        %c = OpVariable %pBlock StorageBuffer\n%d = OpVariable %pBlock StorageBuffer
        %i = OpVariable %pImage UniformConstant\n%j = OpVariable %pImage UniformConstant
        {globals}
        %main = OpFunction %void None %Main\n%start = OpLabel\n{body}\nOpReturn\nOpFunctionEnd
        %other = OpFunction %void None %Main\n%start2 = OpLabel
        %loaded = OpLoad %Block %d\nOpReturn\nOpFunctionEnd
        {functions}"
    )
}

pub fn compile(bytes: &[u8], settings: &[&str]) -> Outcome {
    let mut project = Project::new(&[]);
    project.write("a.spv", bytes);
    project.main("a.spv", settings)
}

/// Each variable that `main` uses, as `name rwa`.
fn effects(globals: &str, body: &str, functions: &str) -> String {
    let compiled = compile(&assemble(&module("", globals, body, functions)), &[]).unwrap();
    let short = |binding: &String| format!("{}{}", &binding[4..6], &binding[binding.len() - 3..]);
    bindings(&compiled.module.entry).iter().map(short).collect::<Vec<_>>().join(", ")
}

#[test]
fn entry_points_of_one_name_keep_their_own_bindings() {
    let mut project = Project::new(&[]);
    project.write("a.spv", assemble(&module("", "", "OpCopyMemory %a %b", "")));
    let mut of =
        |stage| bindings(&project.compile("a.spv", "main", stage, &[]).unwrap().module.entry);
    assert_eq!(of(Compute), ["1.0 a Buffer -w-", "1.1 b Buffer r--"]);
    assert_eq!(of(Vertex), ["1.3 d Buffer r--"]);
}

#[test]
fn effects_flow_through_selects_and_phis() {
    let body = "%either = OpSelect %pBlock %yes %a %b\nOpBranch %loop
        %loop = OpLabel\n%any = OpPhi %pBlock %either %start %copy %loop
        %copy = OpCopyObject %pBlock %c\n%field = OpAccessChain %pf32 %any %zero
        OpStore %field %one\nOpBranchConditional %yes %loop %end\n%end = OpLabel
        %same = OpPtrEqual %bool %d %d";
    assert_eq!(effects("", body, ""), "a -w-, b -w-, c -w-, d ---");
}

#[test]
fn effects_flow_through_parameters_and_results() {
    let globals = "%Pick = OpTypeFunction %pBlock %pBlock %pBlock";
    let body = "%picked = OpFunctionCall %pBlock %pick %a %b\nOpCopyMemory %picked %c";
    let pick = "%pick = OpFunction %pBlock None %Pick
        %p = OpFunctionParameter %pBlock\n%q = OpFunctionParameter %pBlock\n%l = OpLabel
        %again = OpFunctionCall %pBlock %pick %p %q
        %read = OpLoad %Block %p\nOpReturnValue %q\nOpFunctionEnd";
    assert_eq!(effects(globals, body, pick), "a r--, b -w-, c r--");
}

#[test]
fn effects_flow_through_variables_that_hold_pointers_and_handles() {
    let globals = "%ppBlock = OpTypePointer Private %pBlock\n%held = OpVariable %ppBlock Private %a
        %Pair = OpTypeArray %Image %two\n%pPair = OpTypePointer Function %Pair
        %pLocal = OpTypePointer Function %Image";
    let body = "%pair = OpVariable %pPair Function
        OpStore %held %b\n%target = OpLoad %pBlock %held\nOpCopyMemory %target %c
        %image = OpLoad %Image %i\n%idle = OpLoad %Image %j
        %in = OpAccessChain %pLocal %pair %zero\nOpStore %in %image
        %out = OpAccessChain %pLocal %pair %zero\n%back = OpLoad %Image %out
        OpImageWrite %back %zero %one";
    assert_eq!(effects(globals, body, ""), "a -w-, b -w-, c r--, i -w-, j ---");
}

#[test]
fn extended_atomic_and_unknown_instructions() {
    let field = |name| format!("%{name}0 = OpAccessChain %pf32 %{name} %zero\n");
    let body = ["a", "b", "c"].map(field).concat()
        + "%fraction = OpExtInst %f32 %glsl Modf %one %a0
        %note = OpExtInst %void %notes 1 %d
        %seen = OpAtomicLoad %f32 %b0 %two %zero
        !0x0002fff0 %c0";
    assert_eq!(effects("", &body, ""), "a -w-, b r--, c rw-");
}

#[test]
fn constants_are_baked_by_id_and_give_the_workgroup_size() {
    let decorations = "OpDecorate %n SpecId 5\nOpDecorate %wide SpecId 6
        OpDecorate %size BuiltIn WorkgroupSize";
    let globals = "%n = OpSpecConstant %u32 3\n%u64 = OpTypeInt 64 0\n%wide = OpSpecConstant %u64 1
        %square = OpSpecConstantOp %u32 IMul %n %n
        %high = OpSpecConstantOp %u64 ShiftRightLogical %wide %square
        %narrow = OpSpecConstantOp %u32 UConvert %high
        %u32x3 = OpTypeVector %u32 3\n%size = OpSpecConstantComposite %u32x3 %n %square %narrow";
    let bytes = assemble(&module(decorations, globals, "", ""));
    let compiled = compile(&bytes, &["5:6", "6:0x7000000000"]).unwrap();
    assert_eq!(compiled.module.entry.workgroup_size, Some([6, 36, 7]));
    assert_eq!(compiled.constants, ["5", "6"]);
    assert_eq!(compile(&compiled.module.spirv, &[]).unwrap().module, compiled.module);
    assert!(compile(&bytes, &[]).unwrap_err().message.contains("workgroup is 0"));
}

#[test]
fn a_component_past_the_last_is_damage() {
    let read = |component: u32| {
        let decorations =
            format!("OpDecorate %out Location 0\nOpDecorate %out Component {component}");
        let globals = "%pOut = OpTypePointer Output %f32\n%out = OpVariable %pOut Output";
        let text = module(&decorations, globals, "", "")
            .replace("%other \"main\"", "%other \"main\" %out");
        let mut project = Project::new(&[]);
        project.write("a.spv", assemble(&text));
        project.compile("a.spv", "main", Vertex, &[])
    };
    assert_eq!(read(3).unwrap().module.entry.outputs[0].component, 3);
    assert!(read(u32::MAX).unwrap_err().message.contains("damaged"));
}
