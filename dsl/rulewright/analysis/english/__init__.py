"""Compiled rules, read back in plain English. The wording comes from the pack's own phrases."""

from rulewright.analysis.english.clauses import English, Stat, plain_reading
from rulewright.analysis.english.prose import Sentence, as_text, plain, spans, title_of

__all__ = ["English", "Sentence", "Stat", "as_text", "plain", "plain_reading", "spans", "title_of"]
