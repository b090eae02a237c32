from audit.models.jobs import Batch, Job

__all__ = ["Batch", "Job"]
