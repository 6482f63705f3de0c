"""How Java and Kotlin are read: syntax, then names and types, then flow."""
