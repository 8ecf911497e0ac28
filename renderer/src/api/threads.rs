//! The threading contract, which the crate does not compile without.

use crate::*;

const fn is_send_and_sync<T: Send + Sync>() {}

const _: () = {
    is_send_and_sync::<Renderer>();
    is_send_and_sync::<(ModelId, MaterialId, InstanceId, LightId, ViewId)>();
    is_send_and_sync::<(Options, View, Camera, Light, Material, Draw, Bundle)>();
    is_send_and_sync::<(Artifact, MeshData, ModelBuilder)>();
    is_send_and_sync::<(Picture, LinearPicture, DepthPicture, Statistics, LedgerReport, Event, Error)>();
    #[cfg(feature = "import")]
    is_send_and_sync::<(ImportOptions, compiler::Cache)>();
};
