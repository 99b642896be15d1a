"""The colors of communities, for files that must not wait for matplotlib to load."""

# Tableau's colors without the grays, which mark masked bins, and the reds, which maps are drawn in.
COMMUNITY_COLORS = (
    *("#1f77b4", "#2ca02c", "#ff7f0e", "#9467bd", "#17becf", "#bcbd22", "#e377c2"),
    *("#8c564b", "#aec7e8", "#98df8a", "#ffbb78", "#c5b0d5", "#9edae5", "#dbdb8d"),
)


def community_rgb(label: int) -> tuple[int, ...]:
    """Red, green and blue from 0 to 255."""
    return tuple(bytes.fromhex(COMMUNITY_COLORS[label % len(COMMUNITY_COLORS)][1:]))
