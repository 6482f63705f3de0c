"""Pieces of small Android projects, and changes that are sure to crash them."""

APP_PLUGIN, LIBRARY_PLUGIN = "com.android.application", "com.android.library"
STOPS = """package x

import android.app.Activity

class Screen : Activity() {
    override fun onStop() {
    }
}
"""
PENDING = """package x

import android.app.PendingIntent
import android.content.Context
import android.content.Intent

fun remind(context: Context, intent: Intent) {
    PendingIntent.getBroadcast(context, 0, intent, 0)
}
"""
CHANNEL = """package x

import android.app.NotificationChannel

fun channel(): Any {
    return NotificationChannel("a", "b", 3)
}
"""
STARTS = """package x

import android.content.Context
import android.content.Intent

fun open(context: Context) {
    context.startActivity(Intent(context, Details::class.java))
}
"""
DETAILS = "package x\n\nimport android.app.Activity\n\nclass Details : Activity() {\n}\n"


def gradle(config="minSdk 21\ntargetSdk 35", plugin=APP_PLUGIN, android="", dependencies=""):
    return (
        f"plugins {{ id '{plugin}' }}\nandroid {{\nnamespace 'x'\ndefaultConfig {{\n{config}\n}}\n{android}\n}}\n"
        f"dependencies {{\n{dependencies}\n}}\n"
    )


def library(dependencies=""):
    return gradle("", LIBRARY_PLUGIN, dependencies=dependencies)


def manifest(*activities, head=""):
    entries = "".join(f'<activity android:name="{name}"/>\n' for name in activities)
    root = '<manifest xmlns:android="http://schemas.android.com/apk/res/android">'
    return f"{root}\n{head}\n<application>\n{entries}</application>\n</manifest>\n"


def found(assessment):
    return [(finding["rule"], finding["path"]) for finding in assessment["findings"]]


def rules(assessment):
    return [rule for rule, _ in found(assessment)]


def gate(repo, *target):
    return repo.crashguard("check", "--fail-on", "error", *target).status
