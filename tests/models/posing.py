"""A model as the pipeline receives it."""

from render3d.models.posing.batches import as_primitives


def posed(model, clip=None, t=0.0):
    return [as_primitives(instances) for instances in model.instances(clip, t)]
