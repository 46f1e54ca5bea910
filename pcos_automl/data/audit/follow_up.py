"""Columns that say how long a patient was followed, which is known only after the outcome."""

from pcos_automl.data.audit.findings import auc_of, chance_auc
from pcos_automl.data.infer.kinds import Typed
from pcos_automl.data.spelling import words
from pcos_automl.measures.arrays import Ints

# No values tell a follow-up time from a strong measurement, so its header must. Every word of it
# must be one of these, which leaves "Prothrombin time" and "Years smoked" alone.
_FOLLOW_UP = {
    *("follow", "followup", "followed", "fu", "fup", "futime", "futm", "lenfol", "tte", "tstop"),
    *("survival", "surv", "survtime", "stime", "rtime", "dtime", "rfstime", "ostime", "censoring"),
    *("seguimiento", "seguimento", "suivi", "takip", "nachbeobachtung", "nachbeobachtungszeit"),
    *("supervivencia", "sobrevida", "survie", "überlebenszeit", "sopravvivenza", "sagkalim"),
}
_EVENTS = {
    *("event", "death", "outcome", "endpoint", "relapse", "recurrence", "progression", "failure"),
    *("os", "dfs", "pfs", "rfs", "dss", "efs", "censor", "observation"),
}
_TIME = {"time", "tiempo", "tempo", "temps", "zeit", "tijd", "süre", "süresi", "время", "时间"}
_PERIODS = {
    *("days", "day", "weeks", "months", "month", "years", "yrs", "mo", "mos", "duration", "length"),
    *("period", "días", "dias", "meses", "años", "anos", "jours", "mois", "tage", "monate", "ay"),
    *("gün", "durée", "giorni", "mesi"),
}
_FILLERS = {
    *("up", "to", "of", "in", "at", "until", "or", "last", "overall", "total", "free", "disease"),
    *("de", "di", "du", "en", "d", "m", "y", "t", "risk", "contact"),
}
_VOCABULARY = _FOLLOW_UP | _EVENTS | _TIME | _PERIODS | _FILLERS


def is_follow_up(typed: Typed, labels: Ints, target: str) -> bool:
    """Whether the header says so; a bare "time" counts if it also depends on the outcome."""
    column = typed.column
    if column.spread is None or column.categories:
        return False
    own, outcome = set(words(column.name)), set(words(target))
    if own.isdisjoint(_VOCABULARY) or not own <= _VOCABULARY | outcome:
        return False
    if own & _FOLLOW_UP or (own & (_TIME | _PERIODS) and own & _EVENTS):
        return True
    in_doubt = own & _TIME or own <= {"days", "months"} or ("to" in own and own & _PERIODS)
    positive = labels == 1
    return bool(in_doubt) and auc_of(typed.values, positive) > chance_auc(positive)
