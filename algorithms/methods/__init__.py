"""The registry's methods: each looks at the classes, picks a number of groups and says why."""
