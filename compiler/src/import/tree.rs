//! Checks that the file's nodes form a forest, and orders the chosen scene. Nothing recurses, so depth is free.

use super::json::{Document, Uint};
use super::report::{Warnings, lookup, malformed};
use crate::{Error, ErrorKind};

/// Nodes are named by their index in the file.
pub struct Tree {
    pub parents: Vec<Option<u32>>,
    /// Every node, parents before their children.
    pub forest: Vec<u32>,
    /// The chosen scene's nodes, depth first.
    pub scene: Vec<u32>,
    /// Where each node is in `scene`, and so in the artifact.
    pub slots: Vec<Option<u32>>,
}

impl Tree {
    pub fn new(document: &Document, chosen: Option<usize>, warnings: &mut Warnings) -> Result<Self, Error> {
        let parents = parents(document, warnings)?;
        let roots: Vec<u32> = (0..parents.len() as u32).filter(|&node| parents[node as usize].is_none()).collect();
        let (forest, slots) = depth_first(document, &roots);
        if let Some(unreached) = slots.iter().position(Option::is_none) {
            // It is in a cycle or below one, so this many steps up end inside the cycle.
            let node = parents.iter().fold(unreached as u32, |node, _| parents[node as usize].unwrap_or(node));
            return Err(malformed(format_args!("nodes[{node}].children"), "the node is its own ancestor, in a cycle"));
        }
        let (scene, slots) = match scene_index(document, chosen)? {
            Some(index) => depth_first(document, &scene_roots(document, index, &parents, &forest, warnings)?),
            None => (forest.clone(), slots),
        };
        Ok(Self { parents, forest, scene, slots })
    }
}

fn parents(document: &Document, warnings: &mut Warnings) -> Result<Vec<Option<u32>>, Error> {
    let mut parents = vec![None; document.nodes.len()];
    for (i, node) in (0..).zip(&document.nodes) {
        for (j, &child) in node.children.iter().enumerate() {
            lookup(&document.nodes, "nodes", child, format_args!("nodes[{i}].children[{j}]"))?;
            match parents[child.get()].replace(i) {
                None => {}
                Some(other) if other == i => {
                    warnings.add(format_args!("nodes[{i}].children[{j}]"), "a child is listed twice, and drawn once");
                }
                Some(other) => {
                    let problem = format!("node {child} is already a child of node {other}, and may have one parent");
                    return Err(malformed(format_args!("nodes[{i}].children[{j}]"), problem));
                }
            }
        }
    }
    Ok(parents)
}

/// The nodes under `roots` in order, and each node's place in that order.
fn depth_first(document: &Document, roots: &[u32]) -> (Vec<u32>, Vec<Option<u32>>) {
    let mut order = Vec::new();
    let mut slots = vec![None; document.nodes.len()];
    let mut pending: Vec<u32> = roots.iter().rev().copied().collect();
    while let Some(node) = pending.pop() {
        if slots[node as usize].is_none() {
            slots[node as usize] = Some(order.len() as u32);
            order.push(node);
            pending.extend(document.nodes[node as usize].children.iter().rev().map(|child| child.0));
        }
    }
    (order, slots)
}

fn scene_index(document: &Document, chosen: Option<usize>) -> Result<Option<usize>, Error> {
    let count = document.scenes.len();
    match (chosen, document.scene) {
        (Some(index), _) if index >= count => {
            let problem = format!("scene {index} was asked for, but the file has {count}");
            Err(Error::new(ErrorKind::Malformed, "scenes", problem, "choose one that it has, counting from 0"))
        }
        (Some(index), _) => Ok(Some(index)),
        (None, None | Some(Uint(0))) => Ok((count > 0).then_some(0)),
        (None, Some(index)) => lookup(&document.scenes, "scenes", index, "scene").map(|_| Some(index.get())),
    }
}

/// Some exporters list every node in the scene, not only its roots.
fn scene_roots(
    document: &Document,
    scene: usize,
    parents: &[Option<u32>],
    forest: &[u32],
    warnings: &mut Warnings,
) -> Result<Vec<u32>, Error> {
    let listed = &document.scenes[scene].nodes;
    let mut in_scene = vec![false; parents.len()];
    for (i, &node) in listed.iter().enumerate() {
        lookup(&document.nodes, "nodes", node, format_args!("scenes[{scene}].nodes[{i}]"))?;
        in_scene[node.get()] = true;
    }
    for &node in forest {
        in_scene[node as usize] |= parents[node as usize].is_some_and(|parent| in_scene[parent as usize]);
    }
    let mut roots = Vec::with_capacity(listed.len());
    for (i, &node) in listed.iter().enumerate() {
        if parents[node.get()].is_some_and(|parent| in_scene[parent as usize]) {
            let message = "the node is not a root, and is drawn once, under its parent";
            warnings.add(format_args!("scenes[{scene}].nodes[{i}]"), message);
        } else {
            roots.push(node.0);
        }
    }
    Ok(roots)
}
