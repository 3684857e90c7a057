//! What a scene draws: each primitive, at each node that shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::{DMat4, DVec3, Mat4, Quat, Vec3};
use gltf::json::{self, Index};
use rgraph_renderer::{Mesh, Pose};

use super::accessor::Accessor;
use super::animation::Animation;
use super::bounds::Bounds;
use super::document::{Document, get};
use super::error::{Budget, Fault, Limit, Result, Within, require, require_count};
use super::materials::Materials;
use super::nodes::Nodes;
use super::primitive::{Budgets, Primitive};

/// One primitive at one node.
#[derive(Clone, Copy)]
pub struct Part {
    pub node: usize,
    pub primitive: usize,
    /// Which of the node's copies it is, if the node is instanced.
    copy: Option<usize>,
    skin: Option<usize>,
    /// Whether it is skinned or morphed.
    pub deforms: bool,
}

/// A skin's joints: each one's node and inverse bind matrix.
type Skin = Vec<(usize, DMat4)>;

#[derive(Default)]
pub struct Parts {
    pub list: Vec<Part>,
    pub primitives: Vec<Primitive>,
    /// How many primitives are left out because they have no triangles.
    pub skipped: usize,
    /// Of each primitive, in its own space.
    bounds: Vec<Bounds>,
    copies: Vec<Mat4>,
    skins: BTreeMap<usize, Skin>,
}

/// What is needed only while parts are gathered.
struct Gatherer<'a> {
    document: &'a Document,
    materials: &'a mut Materials,
    budgets: &'a mut Budgets,
    objects: Budget,
    /// The primitives of each mesh that has been read.
    meshes: BTreeMap<usize, Range<usize>>,
    parts: Parts,
}

impl Parts {
    /// Reads the meshes that `nodes` show, and puts their materials to use.
    pub fn new(
        document: &Document,
        nodes: &Nodes,
        materials: &mut Materials,
        budgets: &mut Budgets,
    ) -> Result<Self> {
        let shown = nodes.shown.iter().filter_map(|&index| document.root.nodes[index].mesh);
        for index in BTreeSet::from_iter(shown.map(|mesh| mesh.value())) {
            let primitives = &get("mesh", &document.root.meshes, index)?.primitives;
            for (number, json) in primitives.iter().enumerate() {
                let count = Primitive::count_triangles(document, json);
                let spent = count.and_then(|count| budgets.triangles.spend(count));
                spent.within("primitive", number).within("mesh", index)?;
            }
        }
        let (objects, meshes) = (Budget::new(Limit::OBJECTS), BTreeMap::new());
        let mut gatherer =
            Gatherer { document, materials, budgets, objects, meshes, parts: Self::default() };
        for &index in &nodes.shown {
            let node = &document.root.nodes[index];
            if let Some(mesh) = node.mesh {
                let primitives = gatherer.mesh(mesh.value())?;
                gatherer.place(index, node, primitives).within("node", index)?;
            }
        }
        let parts = gatherer.parts;
        require(
            !parts.list.is_empty(),
            match parts.skipped {
                0 => "its scene is empty: no node shows a mesh",
                _ => "its scene has no triangles, and points and lines are not drawn",
            },
        )?;
        Ok(parts)
    }

    /// From the part's mesh, as [`Self::posed`] gives it, to the file's world.
    pub fn to_world(&self, part: &Part, nodes: &Nodes) -> DMat4 {
        match (part.skin, part.copy) {
            (Some(skin), _) => self.skin_space(skin, nodes),
            (None, Some(copy)) => nodes.worlds[part.node] * self.copies[copy].as_dmat4(),
            (None, None) => nodes.worlds[part.node],
        }
    }

    /// A skinned mesh ignores its node. It is posed about a joint, to keep precision, and if that
    /// mirrors it the mirroring stays out of the palette, where it would turn the mesh inside out.
    fn skin_space(&self, skin: usize, nodes: &Nodes) -> DMat4 {
        let (node, bind) = self.skins[&skin][0];
        let side = if (nodes.worlds[node] * bind).determinant() < 0.0 { -1.0 } else { 1.0 };
        DMat4::from_translation(nodes.worlds[node].w_axis.truncate())
            * DMat4::from_scale(DVec3::new(side, 1.0, 1.0))
    }

    /// Whether the animation can change its shape.
    pub fn changes_shape(&self, part: &Part, animation: &Animation) -> bool {
        let morphs = self.primitives[part.primitive].has_targets() && animation.morphs(part.node);
        morphs || (part.skin.is_some() && animation.duration > 0.0)
    }

    /// The pose of the part with this number.
    pub fn pose(&self, number: usize, nodes: &Nodes) -> Pose {
        Pose { object: number, ..self.shape(&self.list[number], nodes) }
    }

    fn shape(&self, part: &Part, nodes: &Nodes) -> Pose {
        let primitive = &self.primitives[part.primitive];
        let palette = part.skin.map_or(Vec::new(), |skin| {
            let from_world = self.skin_space(skin, nodes).inverse();
            let skin = &self.skins[&skin];
            let joints = primitive.joints.iter().map(|&joint| skin[joint as usize]);
            joints.map(|(node, bind)| (from_world * nodes.worlds[node] * bind).as_mat4()).collect()
        });
        let vertices = primitive.morphed(&nodes.locals[part.node].weights);
        Pose { vertices, palette, ..Pose::default() }
    }

    pub fn posed(&self, part: &Part, nodes: &Nodes) -> Mesh {
        self.primitives[part.primitive].posed(self.shape(part, nodes))
    }

    /// In the file's world.
    pub fn bounds(&self, part: &Part, nodes: &Nodes) -> Bounds {
        let local = match part.deforms {
            true => Bounds::of(&self.posed(part, nodes)),
            false => self.bounds[part.primitive],
        };
        local.transformed(self.to_world(part, nodes))
    }

    pub fn triangles(&self, part: &Part) -> u64 {
        self.primitives[part.primitive].mesh.indices.len() as u64 / 3
    }
}

impl Gatherer<'_> {
    fn mesh(&mut self, index: usize) -> Result<Range<usize>> {
        if let Some(primitives) = self.meshes.get(&index) {
            return Ok(primitives.clone());
        }
        let (root, first) = (&self.document.root, self.parts.primitives.len());
        for (number, json) in get("mesh", &root.meshes, index)?.primitives.iter().enumerate() {
            let mapping = json.material.map_or(Ok(None), |at| self.materials.add(root, at.value()));
            let primitive = mapping
                .and_then(|mapping| Primitive::new(self.document, json, mapping, self.budgets));
            match primitive.within("primitive", number).within("mesh", index)? {
                Some(primitive) => {
                    self.parts.bounds.push(Bounds::of(&primitive.mesh));
                    self.parts.primitives.push(primitive);
                }
                None => self.parts.skipped += 1,
            }
        }
        Ok(self.meshes.entry(index).or_insert(first..self.parts.primitives.len()).clone())
    }

    fn place(&mut self, node: usize, json: &json::Node, primitives: Range<usize>) -> Result<()> {
        let copies = self.copies(json, primitives.len().max(1))?;
        for primitive in primitives {
            let last_joint = self.parts.primitives[primitive].joints.last().map(|&it| it as usize);
            let skin =
                json.skin.zip(last_joint).map(|(skin, joint)| self.skin(skin.value(), joint));
            let skin = skin.transpose()?;
            let deforms = skin.is_some() || self.parts.primitives[primitive].has_targets();
            for &copy in &copies {
                let part = Part { node, primitive, copy, skin, deforms };
                if deforms {
                    let joints = skin.map_or(0, |_| self.parts.primitives[primitive].joints.len());
                    self.budgets.numbers.spend(16 * joints as u64)?;
                    self.budgets.triangles.spend(self.parts.triangles(&part))?;
                }
                self.parts.list.push(part);
            }
        }
        Ok(())
    }

    /// Reads a skin, which must have `last_joint`.
    fn skin(&mut self, index: usize, last_joint: usize) -> Result<usize> {
        let root = &self.document.root;
        let json = get("skin", &root.skins, index)?;
        get("joint", &json.joints, last_joint).within("skin", index)?;
        if !self.parts.skins.contains_key(&index) {
            let skin = read_skin(self.document, json).within("skin", index)?;
            self.parts.skins.insert(index, skin);
        }
        Ok(index)
    }

    /// The node's copies under `EXT_mesh_gpu_instancing`, or else one `None`.
    fn copies(&mut self, node: &json::Node, objects_each: usize) -> Result<Vec<Option<usize>>> {
        let extension =
            node.extensions.as_ref().and_then(|all| all.others.get("EXT_mesh_gpu_instancing"));
        let accessor = |name: &str| {
            let index =
                extension?["attributes"].get(name)?.as_u64().and_then(|at| at.try_into().ok());
            let index = index.ok_or(Fault::Invalid("instance attribute"));
            Some(index.and_then(|index| Accessor::new(self.document, Index::new(index))))
        };
        let [moves, turns, scales] =
            ["TRANSLATION", "ROTATION", "SCALE"].map(|name| accessor(name).transpose());
        let (moves, turns, scales) = (moves?, turns?, scales?);
        let count = moves.as_ref().or(turns.as_ref()).or(scales.as_ref()).map(|first| first.count);
        self.objects.spend((count.unwrap_or(1) as u64).saturating_mul(objects_each as u64))?;
        let Some(count) = count else { return Ok(vec![None]) };

        let first = self.parts.copies.len();
        let turns = read_or(turns, count, Quat::IDENTITY.to_array())?;
        let (moves, scales) = (read_or(moves, count, [0.0; 3])?, read_or(scales, count, [1.0; 3])?);
        self.parts.copies.extend((0..count).map(|at| {
            let turn = Quat::from_array(turns[at]).normalize();
            Mat4::from_scale_rotation_translation(Vec3::from(scales[at]), turn, moves[at].into())
        }));
        Ok((first..first + count).map(Some).collect())
    }
}

fn read_or<const N: usize>(
    accessor: Option<Accessor<'_>>,
    count: usize,
    default: [f32; N],
) -> Result<Vec<[f32; N]>> {
    accessor.map_or_else(|| Ok(vec![default; count]), |accessor| accessor.counting(count)?.all())
}

fn read_skin(document: &Document, json: &json::Skin) -> Result<Skin> {
    let count = json.joints.len();
    let mut binds = vec![Mat4::IDENTITY.to_cols_array(); count];
    if let Some(index) = json.inverse_bind_matrices {
        let accessor = Accessor::new(document, index)?;
        require_count("inverse bind matrices", accessor.count.min(count), count)?;
        binds = accessor.gather(0..count)?;
    }
    let joint = |(node, bind): (&Index<json::Node>, &[f32; 16])| {
        get("node", &document.root.nodes, node.value())?;
        Ok((node.value(), Mat4::from_cols_array(bind).as_dmat4()))
    };
    json.joints.iter().zip(&binds).map(joint).collect()
}
