"""Put the shards of a run together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain, zip_longest
from pathlib import Path

from opgold.reports.records.folder import Run
from opgold.reports.records.run_info import Budgeted
from opgold.system.errors import InputError


def merged(shards: Sequence[Run], folder: Path) -> Run:
    """Refuses them unless they are each shard of one run, once."""
    ordered = _in_order(shards)
    infos = [shard.info for shard in ordered]
    info = replace(
        infos[0],
        shard=None,
        merged=len(infos),
        fail_on_skip=any(each.fail_on_skip for each in infos),
        started=min((each.started for each in infos), key=datetime.fromisoformat),
        chip=" and ".join(dict.fromkeys(each.chip for each in infos)),
        hosts=tuple(dict.fromkeys(chain.from_iterable(each.hosts for each in infos))),
        devices=tuple(sorted({device for each in infos for device in each.devices})),
    )
    if budgets := [each.budget for each in infos if each.budget]:
        info = replace(
            info,
            budget=_together(budgets),
            suite_size=sum(each.suite_size for each in infos),
            code={name: of_it for each in infos for name, of_it in (each.code or {}).items()},
            stand_ins={api: text for each in infos for api, text in each.stand_ins.items()},
            unselected=tuple(op for op in info.unselected if all(op in each.unselected for each in infos)),
        )
    dealt = zip_longest(*(shard.results for shard in ordered))  # as the cases were dealt out
    results = list(filter(None, chain.from_iterable(dealt)))
    if (count := len({result.case for result in results})) != info.size:
        raise InputError(f"the shards have {count} different cases, but their suite has {info.size}")
    return Run(folder, info, results, {case: traits for shard in ordered for case, traits in shard.traits.items()})


def _together(budgets: Sequence[Budgeted]) -> Budgeted:
    return Budgeted(
        seconds=max(each.seconds for each in budgets),
        left_out=dict(sum((Counter(each.left_out) for each in budgets), Counter[str]())),
        incomplete=tuple(sorted({op for each in budgets for op in each.incomplete})),
        unread=tuple(dict.fromkeys(file for each in budgets for file in each.unread)),
        overdue={case: seconds for each in budgets for case, seconds in each.overdue.items()},
        absent=tuple(sorted(set.intersection(*(set(each.absent) for each in budgets)))),
        owed=tuple(dict.fromkeys(case for each in budgets for case in each.owed)),
        was_stopped=any(each.was_stopped for each in budgets),
    )


def _in_order(shards: Sequence[Run]) -> list[Run]:
    first, by_number, problems = shards[0], dict[int, Run](), []
    for shard in shards:
        if shard.info.shard is None or first.info.shard is None:
            raise InputError(f"{shard.folder} is a whole run, not one that was made with --shard")
        (number, count), wanted = shard.info.shard, first.info.shard[1]
        if difference := f"{count} shards, not {wanted}" if count != wanted else shard.info.difference_from(first.info):
            raise InputError(f"{shard.folder} is not of the same run as {first.folder}: it has {difference}")
        if (other := by_number.setdefault(number, shard)) is not shard:
            problems.append(f"shard {number}/{count} is given twice, in {other.folder} and {shard.folder}")
    if missing := [f"{number}/{count}" for number in range(1, count + 1) if number not in by_number]:
        problems.append(f"missing: shard {', '.join(missing)}")
    if problems:
        raise InputError("; ".join(problems))
    return [by_number[number] for number in sorted(by_number)]
