"""What is known of Android, its common libraries, the JDK and Kotlin's library."""
