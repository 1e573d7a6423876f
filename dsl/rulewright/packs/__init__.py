"""Packs on disk: manifests, loading and the cache."""
