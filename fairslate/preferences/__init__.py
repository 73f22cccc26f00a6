"""Read which of two options a text prefers (Kang et al., "LLM-augmented Preference Learning")."""
