"""Which columns say something about a row's product, and what they say."""

from simcluster.tables.roles.finding import Option, Roles, find_roles, unused_attributes

__all__ = ["Option", "Roles", "find_roles", "unused_attributes"]
