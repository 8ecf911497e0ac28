//! The importer and the validator, through the public API, on files that the tests build.

mod accessors;
mod animation;
mod artifacts;
mod budget;
mod builder;
mod built_in;
mod cache;
mod compression;
mod extensions;
mod images;
mod ktx2;
mod logical;
mod materials;
mod morphs;
mod mutation;
mod names;
mod paging;
mod pointers;
mod precision;
mod profiles;
mod refusals;
mod scenes;
mod tangents;
mod uris;
mod validator;
