"""Whether a run's findings hold in a second cohort. docs/methods/replication.md has the reasons."""
