//! The node hierarchy, and where an animation puts it.

use glam::{DMat4, Mat4, Quat, Vec3};
use gltf::json;

use super::document::get;
use super::error::{Fault, Result, Within, require, require_finite};

/// What an animation can change in a node.
#[derive(Clone, Debug)]
pub struct Local {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    /// Stands in for those three, unless they are animated.
    pub matrix: Option<Mat4>,
    /// Of its mesh's morph targets. Those that are left out are zero.
    pub weights: Vec<f32>,
}

impl Local {
    fn new(root: &json::Root, node: &json::Node) -> Result<Self> {
        let mesh = node.mesh.map(|mesh| get("mesh", &root.meshes, mesh.value())).transpose()?;
        let weights = node.weights.as_ref().or(mesh.and_then(|mesh| mesh.weights.as_ref()));
        let mut local = Self {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, |turn| Quat::from_array(turn.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
            matrix: node.matrix.as_ref().map(Mat4::from_cols_array),
            weights: weights.cloned().unwrap_or_default(),
        };
        require_finite(&local.weights)?;
        require(local.rotation.length_squared() > 0.0, "its rotation is zero")?;
        require_finite(&local.to_parent().as_mat4().to_cols_array())?;
        if let Some(matrix) = local.matrix {
            (local.scale, local.rotation, local.translation) =
                matrix.to_scale_rotation_translation();
        }
        Ok(local)
    }

    fn to_parent(&self) -> DMat4 {
        self.matrix.map_or_else(
            || {
                let rotation = self.rotation.as_dquat().normalize();
                let (scale, translation) = (self.scale.as_dvec3(), self.translation.as_dvec3());
                DMat4::from_scale_rotation_translation(scale, rotation, translation)
            },
            |matrix| matrix.as_dmat4(),
        )
    }
}

/// Every node of a file, by its index.
pub struct Nodes {
    pub locals: Vec<Local>,
    /// To the file's world, in doubles: a scene may be small and far from the origin.
    pub worlds: Vec<DMat4>,
    /// The nodes of the scene that plays, in the order of the file.
    pub shown: Vec<usize>,
    parents: Vec<Option<usize>>,
    /// Parents come before their children.
    order: Vec<usize>,
}

impl Nodes {
    pub fn new(root: &json::Root) -> Result<Self> {
        let count = root.nodes.len();
        let children =
            |node: usize| root.nodes[node].children.iter().flatten().map(|child| child.value());
        let (mut parents, mut locals) = (vec![None; count], Vec::with_capacity(count));
        for (index, node) in root.nodes.iter().enumerate() {
            locals.push(Local::new(root, node).within("node", index)?);
            for child in children(index) {
                get("node", &root.nodes, child).within("node", index)?;
                let is_first = parents[child].replace(index).is_none();
                require(is_first, "it has two parents, or is in a cycle").within("node", child)?;
            }
        }
        let mut order: Vec<usize> = (0..count).filter(|&node| parents[node].is_none()).collect();
        let mut reached = vec![false; count];
        for position in 0..count {
            let Some(&node) = order.get(position) else {
                let lost = reached.iter().position(|reached| !reached).unwrap_or_default();
                return Err(Fault::Rule("its ancestors form a cycle")).within("node", lost);
            };
            reached[node] = true;
            order.extend(children(node));
        }

        // A file with no scene shows all that it has.
        let mut is_shown = vec![root.scenes.is_empty() && root.scene.is_none(); count];
        if !root.scenes.is_empty() || root.scene.is_some() {
            let scene = root.scene.map_or(0, |scene| scene.value());
            for node in &get("scene", &root.scenes, scene)?.nodes {
                get("node", &root.nodes, node.value()).within("scene", scene)?;
                is_shown[node.value()] = true;
            }
        }
        for &node in &order {
            is_shown[node] |= parents[node].is_some_and(|parent| is_shown[parent]);
        }
        let shown = (0..count).filter(|&node| is_shown[node]).collect();
        let mut nodes =
            Self { locals, worlds: vec![DMat4::IDENTITY; count], shown, parents, order };
        nodes.update_worlds();
        Ok(nodes)
    }

    pub fn update_worlds(&mut self) {
        for &node in &self.order {
            let local = self.locals[node].to_parent();
            self.worlds[node] =
                self.parents[node].map_or(local, |parent| self.worlds[parent] * local);
        }
    }
}
