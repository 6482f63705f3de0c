"""An APK holds its libraries' layouts too. Only their names, where it has kept them, tell them from the app's."""

import re

# Prefixes that no app would choose.
_OWNED = "abc abs_ mtrl m3 exo lb mdtp leak_canary chucker ucrop zxing com_facebook admob 0_resource_name_obfuscated"
# Prefixes that are also plain words, with the rest of the names that libraries have under them.
_NAMED = {
    "browser_actions": "context_menu_.+",
    "cast": "expanded_controller_activity|help_text|intro_overlay|mini_controller|tracks_chooser_dialog.*",
    "design": "bottom_(navigation_item|sheet_dialog)|layout_(snackbar|tab).*|menu_item_action_area"
    "|navigation_(item|menu).*|text_input_.+_icon",
    "fingerprint_dialog": "layout",
    "ime": "(base|secondary)_split_test_activity",
    "material": "chip_input_combo|clock_(display|period).*|clockface_.+|radial_view_group|textinput_timepicker"
    "|time_(chip|input)|timepicker.*|drawer(_(compact_header|fits_not|header|inner_shadow|item|recycler|slider).*)?",
    "md": "(dialog|listitem|stub|preference)(_.+)?",
    "mr": "(cast|chooser|controller|picker|playback|volume|media_route|dialog)_.+",
    "notification": "action(_tombstone)?|media_(cancel_)?action"
    "|template_(big_media.*|custom_big|icon_group|lines(_media)?|media(_custom)?|part_(chronometer|time))",
    "place": "autocomplete_.+",
    "places": "autocomplete_.+",
    "preference": "(category|dialog_edittext|dropdown|information|widget_seekbar)(_material)?|list_fragment|material"
    "|recyclerview|widget_(checkbox|switch|switch_compat)",
    "select_dialog": "(item|multichoice|singlechoice)_material",
    "single_page_nav_drawer": r"\d_item|peek_view",
    "support": "simple_spinner_dropdown_item",
    "test": "action_chip|chip_zero_corner_radius|design_(checkbox|radiobutton)|navigation_bar_item_layout"
    "|reflow_chipgroup|toolbar(_(custom_background|elevation|surface))?",
    "text_view": "with(out)?_(theme_)?line_height.*",
    "ws": "(action_drawer|navigation_drawer|single_page_nav_drawer|wearable_drawer|overlay_confirmation).*",
    "action_drawer": "(item|peek|title)_view",
    "navigation_drawer": "(item_)?view",
}
_WHOLE = (
    "accept_deny_dialog action_choice_page alert_dialog_wearable confirmation_activity_layout custom_dialog "
    "decomposition_config_activity dismiss_overlay expand_button image_frame overlay_confirmation preference "
    "splash_screen_view tooltip watch_card_content wearable_drawer_view"
)
_LIBRARY = re.compile(
    "|".join(
        [
            *(f"{prefix}(_.*)?" for prefix in _OWNED.split()),
            *(f"{prefix}_({rest})" for prefix, rest in _NAMED.items()),
            *_WHOLE.split(),
        ]
    )
)


def is_own(name: str) -> bool:
    return not _LIBRARY.fullmatch(name)
