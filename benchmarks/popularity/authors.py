"""The table of features that Opu et al. published, with our names for the metrics that we share."""

import re

import pandas as pd

from crashguard.appq.forecast.metrics.units import CLASS_METRICS, METHOD_METRICS
from crashguard.appq.forecast.smell_kinds import KINDS
from crashguard.appq.forecast.training.authors import read_table

_OF_UNITS = {
    "uniqueWords": "words",
    "cboModified": "coupling",
    "fanin": "fan_in",
    "fanout": "fan_out",
    "totalMethods": "methods",
    "totalFields": "fields",
    "nosi": "static_calls",
    "return": "returns",
    "loop": "loops",
    "tryCatch": "tries",
    "parenthesizedExps": "parentheses",
    "stringLiterals": "strings",
    "maxNestedBlocks": "nesting",
    "methodsInvokedLocal": "local_calls",
    "methodsInvokedIndirectLocal": "indirect_calls",
}
_OF_APPS = {
    "uniqueWordsQty": "words",
    "lambdasQty": "lambdas",
    "innerClassesQty": "inner_classes",
    "anonymousClassesQty": "anonymous_classes",
    "loopQty": "loops",
    "totalMethodsQty": "methods",
    "totalNormalClasses": "classes",
    "num_activities": "activities",
    "containsAds": "ads",
    "numberOfFiles": "files",
    "numberOfIsolatedItems_dl_score": "isolated_files",
    "decouplingLevel": "decoupling_level",
    "decouplingLevelExcludeIsolatedItems": "connected_decoupling_level",
    "propagationCost": "propagation_cost",
    "propagationCostExcludeIsolatedItems": "connected_propagation_cost",
    "independenceLevel": "independence_level",
    "Clique_InstanceCount": "cliques",
    "Clique_DistinctFileCount": "files_in_cliques",
    "UnhealthyInheritance_InstanceCount": "unhealthy_inheritances",
    "UnhealthyInheritance_DistinctFileCount": "files_in_unhealthy_inheritances",
    "PackageCycle_InstanceCount": "package_cycles",
    "PackageCycle_DistinctFileCount": "files_in_package_cycles",
    "total_InstanceCount": "antipatterns",
    "total_DistinctFileCount": "files_in_antipatterns",
    "Wi-Fi connection information": "permission.wifi",
    "Device ID & call information": "permission.device_id",
    "Device & app history": "permission.history",
    "Wearable sensors/Activity data": "permission.sensors",
    **{
        group: f"permission.{group.lower()}"
        for group in ("Location", "Phone", "Storage", "Camera", "Microphone", "Identity", "Calendar", "Contacts", "SMS")
    },
}
_SUMMARY = re.compile(r"([a-zA-Z]+?)(?:Qty)?_(\d\d|min|max|mean)(?:_(class|method))?").fullmatch


def read_features(path: str) -> pd.DataFrame:
    """By package. Each genre becomes a column of 0 and 1, such as `genre.TOOLS`."""
    table = read_table(path).rename(columns=our_name)
    return pd.get_dummies(table, prefix="genre", prefix_sep=".", columns=["genreId"]).astype(float)


def our_name(column: str) -> str:
    """A column that we do not measure keeps its name."""
    if (smell := re.sub("[ -]", "_", column.lower())) in KINDS:
        return f"smell.{smell}"
    if not (summary := _SUMMARY(column)):
        return _OF_APPS.get(column, column)
    theirs, statistic, level = summary.groups()
    name = _OF_UNITS.get(theirs) or re.sub("(?=[A-Z])", "_", theirs).lower()
    # Without a level, the table has `return` for classes and `returns` for methods.
    level = level or ("class" if name in CLASS_METRICS and theirs != "returns" else "method")
    if name not in (CLASS_METRICS if level == "class" else METHOD_METRICS):
        return column
    return f"{level}.{name}.{'p' * statistic.isdigit()}{statistic}"
