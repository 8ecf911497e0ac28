//! Whether occlusion culling can repay its fixed cost, which is that of five passes that wait for each other.

use crate::{features::Subject, types::Tuning};

/// Clusters whose bounding spheres cover the view more often than this may hide enough of each other.
const MOST_COVER: f32 = 8.0;

/// It follows from the scene and the camera alone, and changes no pixel.
pub(super) fn is_worth_culling(subject: &Subject, tuning: &Tuning) -> bool {
    let objects = &subject.resident.objects;
    if objects
        .loads
        .iter()
        .try_fold(tuning.unoccluded_clusters, |left, load| left.checked_sub(load.sum.finest))
        .is_none()
    {
        return true;
    }
    let covers = objects.groups.find(|_| true, |_| true);
    covers.map(|(_, it)| subject.camera.most_cover(&it.aabb).min(1.0) * it.clusters as f32).sum::<f32>() > MOST_COVER
}
