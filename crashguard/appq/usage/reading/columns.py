"""The usual names of columns, best first."""

import re
from collections.abc import Mapping, Sequence

from crashguard.tables.header import columns_named, key

Roles = Mapping[str, str]

BEFORE_SIGN_IN = (
    "user_pseudo_id distinct_id amplitude_id client_id visitor_id anonymous_id app_instance_id installation_id"
    " install_id device_id android_id"
)
_USER = (
    "user_pseudo_id user user_id uid distinct_id client_id customer_id customer player_id player account_id account"
    f" member_id visitor_id person_id person user_name {BEFORE_SIGN_IN} email"
)
_PACKAGE = "package_name app_id application_id app_name application app_package app_info.id bundle_id app.namespace"
_PROGRAM = f"app package {_PACKAGE} game game_name game_id plugin"
_APP = f"{_PROGRAM} product product_id item item_id"
_DATE = (
    "date event_date activity_date usage_date timestamp event_timestamp event_time date_time ts start_time"
    " session_start started_at occurred_at created_at used_at day time dt month"
)
ATTRIBUTES: Roles = {
    "country": "country country_code nationality",
    "gender": "gender sex",
    "age": "age age_group age_bracket",
    "language": "language locale",
}
_LOG: Roles = {
    "user": _USER,
    "app": _APP,
    "date": _DATE,
    "duration": (
        "duration session_duration session_length engagement_time_msec time_spent foreground_time usage_time"
        " play_time seconds minutes"
    ),
    "rating": "rating stars star_rating user_rating",
    "launches": "launches opens sessions session_count launch_count frequency",
    "version": (
        "app_version app_info.version app.version app_version_string version version_name app_version_code"
        " version_code release build"
    ),
    "count": (
        "dau daily_active_users 1_day 1_day_active_users active_users actives active active_devices"
        " active_device_installs installs_on_active_devices users total_users players avg_players wau"
        " weekly_active_users mau monthly_active_users downloads new_downloads total_downloads cumulative_downloads"
        " installs daily_device_installs daily_user_installs total_installs new_users count total value"
    ),
    "weekly": "wau weekly_active_users 7_day_active_users 7_days",
    "monthly": "mau monthly_active_users 30_day_active_users 28_day_active_users 30_days 28_days",
    **ATTRIBUTES,
}
# What a day's total may be split by.
PARTS = (
    f"{_LOG['version']} {' '.join(ATTRIBUTES.values())} country_id country_region region city platform os os_version"
    " android_os_version android_version device device_model device_category tablets carrier channel traffic_source"
)
FRIENDS: Roles = {
    "first": "from source src user user_id user_1 user_a id_1 node_1 a u",
    "second": "to target dst friend friend_id user_2 user_b id_2 node_2 b v",
}
CALLS: Roles = {
    "caller": f"caller caller_app calling_app calling_package from from_app source source_app sender {_APP}",
    "callee": "callee callee_app called_app called target_package to to_app target target_app receiver recipient",
    "calls": "calls count call_count n",
}
GRADES: Roles = {"app": f"package {_APP}", "grade": "grade"}

# Whatever an app attaches to an event. Mixpanel keeps its own fields among them.
_CUSTOM = re.compile(r"(?i)(propert(y|ies)|props|param(eter)?s|traits|attributes|custom|extras?)\.")
_MIXPANEL = re.compile(r"(?i)(properties\.)?(\$.*|distinct.id|time)")


def log_roles(*optional: str) -> Roles:
    return {role: _LOG[role] for role in ("user", "app", "date", *optional)}


def candidates(header: Sequence[str], roles: Roles, named: Mapping[str, str]) -> dict[str, list[int]]:
    """For each role, the columns that could play it, best first. A column named by option plays no other."""
    chosen = {role: _named(header, name) for role, name in named.items()}
    taken = {column for columns in chosen.values() for column in columns}
    is_events = columns_named(header, "event event_name event_type")
    is_mixpanel = is_events and all(columns_named(header, name) for name in ("distinct_id", "time"))
    own = [name if _MIXPANEL.fullmatch(name) or not (is_mixpanel or _CUSTOM.search(name)) else "" for name in header]
    for role in roles.keys() - chosen.keys():
        names = _PROGRAM if role == "app" and is_events else roles[role]  # an event's item is not the app
        found = columns_named(own if role in ("user", "app", "date") else header, names)
        chosen[role] = [column for column in found if column not in taken]
    return {role: columns for role, columns in sorted(chosen.items()) if columns}


def _named(header: Sequence[str], name: str) -> list[int]:
    exact = [column for column, title in enumerate(header) if title == name]
    return exact or [column for column, title in enumerate(header) if key(title) == key(name)]
