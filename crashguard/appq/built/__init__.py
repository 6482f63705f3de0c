"""The built app: `appq inspect`, `explore`, `grade` and `train`."""
