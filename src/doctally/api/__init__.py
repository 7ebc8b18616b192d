"""The JSON API that `doctally serve` offers beside the pages."""
