"""The `npu` back end. It has not yet run on hardware."""
