"""The RoadRunner matcher: from sample pages to the grammar of their template. Start with `matcher`."""
