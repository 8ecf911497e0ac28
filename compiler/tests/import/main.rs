//! The importer and the validator, through the public API, on files that the tests build.

mod accessors;
mod animation;
mod builder;
mod images;
mod logical;
mod materials;
mod mutation;
mod refusals;
mod samples;
mod scenes;
mod tangents;
mod uris;
mod validator;
