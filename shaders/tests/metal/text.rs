//! Faults that a compiler would let through, found in the text as SPIRV-Cross lays it out.

use std::collections::{BTreeSet, HashMap};

use dapple_shaders::shared;

struct Member<'a> {
    kind: &'a str,
    name: &'a str,
}

pub struct Metal<'a> {
    text: &'a str,
    structs: HashMap<&'a str, Vec<Member<'a>>>,
}

/// The type and the name in `Type name;` or `Type name[3];`. An array's type is that of its elements.
fn declaration(line: &str) -> Option<Member<'_>> {
    let declared = line.trim().strip_suffix(';').filter(|it| !it.contains(['=', '(']))?;
    let (kind, name) = declared.split('[').next()?.trim_end().rsplit_once(' ')?;
    let element = kind.strip_prefix("spvUnsafeArray<").and_then(|rest| rest.split(',').next());
    Some(Member { kind: element.unwrap_or(kind), name })
}

/// `a.b[i].c` becomes `a.b.c`.
fn without_indices(place: &str) -> String {
    let mut depth = 0;
    let is_outside = |&letter: &char| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        depth == 0 && letter != ']'
    };
    place.chars().filter(is_outside).collect()
}

impl<'a> Metal<'a> {
    pub fn new(text: &'a str) -> Self {
        let definition = |rest: &'a str| {
            let (name, body) =
                rest.split_once("\n};")?.0.split_once("\n{\n").filter(|(name, _)| !name.contains(';'))?;
            Some((name, body.lines().filter_map(declaration).collect()))
        };
        Self { text, structs: text.split("\nstruct ").skip(1).filter_map(definition).collect() }
    }

    /// The members of local structs that their function never assigns. Compilers follow only scalars and vectors.
    pub fn unassigned_members(&self) -> BTreeSet<String> {
        let mut unassigned = BTreeSet::new();
        for function in self
            .text
            .split("\n{\n")
            .filter_map(|rest| Some(rest.split_once("\n}")?).filter(|it| !it.1.starts_with(';')))
        {
            let lines = || function.0.lines().map(str::trim);
            let assigned: BTreeSet<_> =
                lines().filter_map(|line| Some(without_indices(line.split_once(" = ")?.0))).collect();
            for Member { kind, name } in lines().filter_map(declaration).filter(|it| self.structs.contains_key(it.kind))
            {
                let is_begun =
                    assigned.iter().any(|place| place.strip_prefix(name).is_some_and(|it| it.starts_with('.')));
                let is_argument = |line: &str| line.split(['(', ',', ')']).any(|part| part.trim() == name);
                // One that is only passed on is an `out` parameter.
                if is_begun || !lines().any(is_argument) {
                    self.find_unassigned(kind, name.to_owned(), &assigned, &mut unassigned);
                }
            }
        }
        unassigned
    }

    fn find_unassigned(&self, kind: &str, place: String, assigned: &BTreeSet<String>, found: &mut BTreeSet<String>) {
        if assigned.contains(&place) {
            return;
        }
        match self.structs.get(kind) {
            Some(members) => {
                for Member { kind, name } in members {
                    self.find_unassigned(kind, format!("{place}.{name}"), assigned, found);
                }
            }
            // A vector may be assigned a component at a time.
            None if assigned.iter().any(|it| it.starts_with(&format!("{place}."))) => {}
            None => found.extend([place]),
        }
    }

    pub fn is_shared(&self, variable: &str) -> bool {
        self.text.lines().filter_map(declaration).any(|it| it.name == variable && it.kind.starts_with("threadgroup "))
    }

    /// SPIRV-Cross may move a subgroup operation into a branch of the expression that uses it, where fewer lanes run it.
    pub fn conditional_subgroup_operations(&self) -> Vec<&'a str> {
        let operations = ["simd_", "spvSubgroupBallot(", "spvSubgroupBroadcast", "spvSubgroupShuffle"];
        let is_conditional = |line: &&str| {
            let branch = [" ? ", " && ", " || "].iter().filter_map(|operator| line.find(operator)).min();
            branch.is_some_and(|start| operations.iter().any(|operation| line[start..].contains(operation)))
        };
        self.text.lines().map(str::trim).filter(is_conditional).collect()
    }

    /// Assertions that each shared struct in memory has its Rust twin's layout.
    pub fn layout_assertions(&self) -> String {
        let layouts = shared::all_layouts();
        let holders = self
            .structs
            .iter()
            .filter(|(name, _)| **name == "Push" || name.ends_with("_Ref") || name.ends_with("_Mut"));
        let mut waiting: Vec<_> = holders.flat_map(|(_, members)| members).collect();
        // A `_Ptr` holds its struct's fields itself.
        let pointers = self.structs.keys().filter(|name| name.ends_with("_Ptr"));
        let pointers: Vec<_> = pointers.map(|&kind| Member { kind, name: "" }).collect();
        waiting.extend(&pointers);
        let mut assertions = BTreeSet::new();
        while let Some(Member { kind, name }) = waiting.pop() {
            // A struct that is also used without a layout has a number after its name.
            let Some(layout) = layouts.iter().find(|layout| kind.split('_').next() == Some(layout.name)) else {
                continue;
            };
            let Some(members) = self.structs.get(kind).filter(|_| !kind.ends_with("_Ref") && !kind.ends_with("_Mut"))
            else {
                continue;
            };
            if *name == "at" {
                assertions.insert(format!("static_assert(sizeof({kind}) == {}, \"size\");\n", layout.size));
            }
            // Metal's names may differ, and it has padding of its own.
            let members = members.iter().filter(|member| !member.name.starts_with("_m"));
            for (member, field) in members.zip(&layout.fields) {
                let (name, offset) = (member.name, field.offset);
                assertions
                    .insert(format!("static_assert(__builtin_offsetof({kind}, {name}) == {offset}, \"offset\");\n"));
                waiting.push(member);
            }
        }
        assertions.into_iter().collect()
    }
}
