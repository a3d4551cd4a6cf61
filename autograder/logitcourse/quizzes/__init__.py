"""Quizzes and exams from the practice problems. Each wrong option is what a known mistake gives."""
