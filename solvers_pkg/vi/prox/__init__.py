"""Proximal maps of the convex function g, exact under unequal steps."""
