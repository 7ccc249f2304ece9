/* Probing: which GPUs are here, and what stands in the way of each back end. */
