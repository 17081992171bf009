"""The numerical methods: arrays in, arrays out."""
