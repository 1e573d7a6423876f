"""The engine as a library, for bots and virtual tabletops. `rulewright` re-exports these names."""

from rulewright.api.actions import Action
from rulewright.api.game import Game, Result
from rulewright.api.ruleset import Ruleset, load
from rulewright.api.saves import SaveError
from rulewright.api.simulation import simulate
from rulewright.api.source import Question
from rulewright.api.why import Explanation, Modifier
from rulewright.diagnostics import CompileError, Diagnostic, InputError
from rulewright.runtime.trace import Step
from rulewright.runtime.values import Refusal, RuleError

__all__ = [
    "Action",
    "CompileError",
    "Diagnostic",
    "Explanation",
    "Game",
    "InputError",
    "Modifier",
    "Question",
    "Refusal",
    "Result",
    "RuleError",
    "Ruleset",
    "SaveError",
    "Step",
    "load",
    "simulate",
]
