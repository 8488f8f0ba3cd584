"""One `ontobeam refresh`: decides, from the corpus alone, which launches it needs."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from itertools import accumulate, chain
from typing import Any

from ontobeam.ontology.addresses import VARIABLE, public_address, with_secrets
from ontobeam.pipeline.corpus import searching, settings, states
from ontobeam.pipeline.corpus.jobs import Job, due_for_compaction
from ontobeam.pipeline.corpus.progress import roughly, time_left
from ontobeam.pipeline.corpus.request import Request, check_whole, what_to_follow
from ontobeam.pipeline.corpus.states import State
from ontobeam.pipeline.corpus.status import describe_releases, describe_sources
from ontobeam.pipeline.errors import UsageError
from ontobeam.transforms.corpus.files import FILE_ROWS, DataFile
from ontobeam.transforms.corpus.launch import Kind, Launch, new_run_id, staging_folder
from ontobeam.transforms.corpus.snapshot import load_snapshot
from ontobeam.transforms.corpus.vacuum import pending_files
from ontobeam.transforms.pubmed.eutils import EUtilities
from ontobeam.transforms.pubmed.listing import list_source
from ontobeam.transforms.pubmed.sequence import Numbered, is_update, name_of, new_files

_FILES_PER_COMMIT_ON_A_CLUSTER = 25
# A new year that lacks no more of the corpus's documents than both of these is whole.
_SMALL_LOSS, _SMALL_SHARE = 1000, 0.01

_log = logging.getLogger(__name__)


class Refresh:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._store = request.store
        self.snapshot = load_snapshot(self._store)
        self._secrets = self.snapshot.secrets if self.snapshot else []
        self.launches: list[Launch] = []
        self.committed: list[dict[str, Any]] = []  # Their entries in the corpus's history.

    def run(self) -> None:
        jobs = self._jobs()
        if not (first := next(jobs, None)):
            return
        # These import Beam, which a refresh with nothing to do shouldn't wait for.
        from ontobeam.pipeline.corpus.launching import run_job
        from ontobeam.pipeline.runners.local_workers import Workers
        from ontobeam.transforms.running import keeping_stages

        with keeping_stages(), Workers() as workers:
            for job in chain([first], jobs):
                self._warn_of_other_releases(job.launch)
                _log.info("%s", job.title)
                run_job(job, self._request.device, self._beam, self._request.wait, workers)
                self.launches.append(job.launch)
                self.snapshot = load_snapshot(self._store)
                history = self.snapshot.manifest["history"] if self.snapshot else []
                self.committed += [e for e in history if e["run_id"] == job.launch.run_id]
                if not self._request.wait and job.launch.kind != "settings":
                    return

    def _warn_of_other_releases(self, launch: Launch) -> None:
        """Now, since the summary may be days away, and --no-wait prints none."""
        warned = any(len(each.state["releases"]) > 1 for each in self.launches)
        if self.snapshot and len(launch.state["releases"]) > 1 and not warned:
            _log.warning("The corpus has %s", describe_releases(self.snapshot.manifest))

    def _jobs(self) -> Iterator[Job]:
        """A generator, since each job depends on the snapshot that the one before it committed."""
        request = self._request
        state = self._state if self.snapshot else None
        if self.snapshot and request.abandon:
            state = states.published(self.snapshot.manifest)
        source, query = what_to_follow(request, state)
        yield from self._forgetting_secrets()
        new = self._new_files(source, state) if source else []
        if state and request.abandon:
            yield from self._abandonment(state)
        if self.snapshot:
            yield from self._new_settings()
            # --no-wait runs one job. If new files came first, compaction would never get its turn.
            if not request.wait:
                yield from self._compaction()
        if source or query:
            yield from self._retry()
        if query:
            yield from self._search(query)
        if source:
            yield from self._files(public_address(source), new)
        if source and len(new) <= (request.max_files or len(new)):
            yield from self._end_of_baseline()
        if self.launches or request.compact:
            yield from self._compaction()

    def _forgetting_secrets(self) -> Iterator[Job]:
        if self._secrets:
            _log.warning(
                "The corpus has stored an address's secret, and uses it for the last time. From "
                "now on put the log-in in ~/.netrc, or the whole address in %s. Stored rows may "
                "hold it until a --relink",
                VARIABLE,
            )
            launch = self._launch("settings", self._state, publish=not self._draft)
            yield Job(launch, "Taking the secret out of the manifest")

    def _new_files(self, source: str, state: State | None) -> list[Numbered]:
        taken, whole = state["sequence"] if state else None, with_secrets(source, self._secrets)
        if state and taken and state.get("kind") == "baseline" and taken["first"] != 1:
            raise UsageError("the half-built year began with an update file: add --abandon")
        check_whole([whole], "SOURCE")
        new = new_files(list_source(whole), taken, public_address(source))
        return [each._replace(file=each.file._replace(under=whole)) for each in new]

    def _retry(self) -> Iterator[Job]:
        """The documents that failed under another release."""
        failures = self._state["failures"] if self.snapshot and not self._draft else {}
        if self.snapshot and failures.keys() - {version("ontobeam")}:
            title = f"Trying again the documents that failed: {sum(failures.values()):,}"
            yield Job(self._launch("retry", self._state), title, chosen=self.snapshot.files)

    def _abandonment(self, published: State) -> Iterator[Job]:
        if not self._draft:
            _log.warning("The corpus has no unfinished work to abandon")
            return
        # A mistake in the other flags must show before days of work are gone.
        request = self._request
        settings.changed_flags(request.flags, published, request.again)
        overrides = settings.wanted_overrides(request.overrides, published)
        if request.again:
            self._changed_setup(overrides, published)
        documents = self._state["counts"]["documents"]
        title = f"Abandoning the unfinished {self._draft}, of {documents:,} documents"
        yield Job(self._launch("settings", published), title)

    def _new_settings(self) -> Iterator[Job]:
        request, state, draft = self._request, self._state, self._draft
        assert self.snapshot
        changed = settings.changed_flags(request.flags, state, request.again)
        overrides = settings.wanted_overrides(request.overrides, state)
        corrected = settings.rules_differ(overrides, state)
        if draft == "baseline":
            if request.again or (request.overrides and corrected):
                raise UsageError(
                    "a new baseline is half built: finish it with the old settings, "
                    "or add --abandon"
                )
            if corrected:
                _log.warning("The changed overrides wait until the new baseline is whole")
            return
        resumes = draft is not None and request.again in (None, "relink", draft)
        if request.abandon and corrected and not (request.again or request.overrides):
            _log.warning("The overrides have changed, so the next refresh will link again")
        elif changed or corrected or (request.again and not resumes):
            kind = "rebuild" if "rebuild" in (request.again, draft) else "relink"
            current = states.published(self.snapshot.manifest)
            state = states.annotated_again(current, self.snapshot.files, kind)
            state |= self._changed_setup(overrides)
            _warn_of_new_vocabularies(current, state)
            yield self._again(state)
        elif not draft and overrides.file != settings.stored_overrides(state).file:
            state = state | self._changed_setup(overrides)
            yield Job(self._launch("settings", state), f"Remembering {overrides.file}")
        while self._draft:
            yield self._again(self._state)

    def _changed_setup(self, overrides: settings.Overrides, state: State | None = None) -> State:
        from ontobeam.ontology.downloads import taking_new_releases
        from ontobeam.pipeline.corpus.setup import new_setup, relinked_setup

        request, rest = self._request, (overrides, self._request.device, self._beam)
        if not self.snapshot:
            return new_setup(self._store, request.flags, *rest)
        state = state or self._state
        flags = settings.with_their_secrets(state["setup"]["flags"], self._secrets)
        if request.again == "rebuild":
            with taking_new_releases():
                return new_setup(self._store, flags | request.flags, *rest)
        if not request.again:  # Only the overrides have changed.
            return relinked_setup(self._store, state, flags, None, *rest)
        with taking_new_releases():
            return relinked_setup(self._store, state, flags | request.flags, request.flags, *rest)

    def _again(self, state: State) -> Job:
        assert self.snapshot
        todo, files = [DataFile(*file) for file in state["todo"]], self.snapshot.files
        before = accumulate((file.rows for file in todo), initial=0)
        limit = self._files_per_commit * FILE_ROWS
        chosen = [file for file, rows in zip(todo, before, strict=False) if rows < limit]
        rest = todo[len(chosen) :]
        launch = self._launch(state["kind"], state | {"todo": rest}, not rest, files)
        launch = replace(launch, files=len(chosen), files_left=len(rest))
        verb = "Linking" if state["kind"] == "relink" else "Annotating"
        title = f"{verb} the corpus again: {len(todo):,} of {len(files):,} data files to go"
        names = {file.name for file in chosen}
        others = [file for file in files if file.name not in names]
        return Job(launch, title + self._time_left(launch), chosen=chosen, others=others)

    def _files(self, source: str, new: Sequence[Numbered]) -> Iterator[Job]:
        left, new = len(new), new[: self._request.max_files]
        while new:
            batch = [each for each in new[: self._files_per_commit] if each.year == new[0].year]
            left, new = left - len(batch), new[len(batch) :]
            state, (year, first, _), last = self._start(), batch[0], batch[-1].number
            turns = state["sequence"] and state["sequence"]["year"] != year
            if turns and first != 1:
                _log.info("Going on with the update files of %d, without its baseline", year)
                state = state | {"sequence": None}
            elif turns:
                _log.info("The baseline of %d will replace the corpus once it is whole", year)
                assert self.snapshot
                state = states.new_year(states.published(self.snapshot.manifest), self._step)
            files = [each.file for each in batch]
            state = state | {
                "source": source,
                "sequence": (state["sequence"] or {"year": year, "first": first}) | {"last": last},
                "inputs": [*state["inputs"], *(file.location for file in files)],
            }
            if "arrival" in state and is_update(files[-1].location, state["inputs"][0]):
                state["arrival"] = state["arrival"] | {"updates": True}
            launch = self._launch("refresh", state, publish="kind" not in state)
            launch = replace(launch, files=len(batch), files_left=left)
            names = dict.fromkeys((name_of(year, first), name_of(year, last)))
            title, start = f"Reading {' to '.join(names)}", state["sequence"]["first"]
            if left:
                title += f": {first - start:,} of {last + left - start + 1:,} files done"
                title += f", {left + len(batch):,} to go{self._time_left(launch)}"
            yield Job(launch, title, files, others=self._stored(state))

    def _time_left(self, launch: Launch) -> str:
        history = self.snapshot.manifest["history"] if self.snapshot else []
        return time_left(history, launch.kind, launch.files + launch.files_left)

    def _end_of_baseline(self) -> Iterator[Job]:
        if self._draft != "baseline":
            return
        assert self.snapshot
        state, old = self._state, self.snapshot.files
        held, year = self.snapshot.manifest["counts"]["documents"], state["sequence"]["year"]
        lost = states.left_out(self.snapshot.manifest)
        whole = state["arrival"]["updates"] or lost <= min(_SMALL_LOSS, _SMALL_SHARE * held)
        if not whole and not self._request.accept_baseline:
            _log.warning(
                "The files of %d lack %s of the corpus's %s documents, and may not all be there "
                "yet. The corpus stays as it is until that year's first update file follows them; "
                "--accept-baseline changes over now, and deletes those documents",
                *(year, f"{lost:,}", f"{held:,}"),
            )
            return
        launch = self._launch("baseline", state, replaces=old)
        yield Job(launch, f"Changing over to {year}", chosen=old, others=pending_files(state))

    def _search(self, query: str) -> Iterator[Job]:
        client, store = EUtilities(self._request.api_key), self._store
        saved = self._state["search"] if self.snapshot else None
        found = searching.find_differences(client, store, query, saved)
        pmids, gone, waiting = found.new + found.revised, found.gone, set(found.revised)
        unsaved = saved is None or saved["query"] != query
        began, total = time.monotonic(), len(pmids)
        while pmids or gone or unsaved:
            done, spent = total - len(pmids), time.monotonic() - began
            left = roughly(spent / done * len(pmids)) if done else ""
            size = self._files_per_commit * FILE_ROWS if len(pmids) > FILE_ROWS else FILE_ROWS
            batch, pmids = pmids[:size], pmids[size:]
            state, source = self._start(), f"PubMed search: {query}"
            run_id = new_run_id()
            folder = staging_folder(self._step, run_id)
            files, missing = searching.stage_records(
                client, batch, gone, store, folder, source, compare=not unsaved
            )
            waiting -= set(batch) - set(missing)
            if files or unsaved:
                search = {"query": query, "checked": found.day, "waiting": sorted(waiting)}
                state = state | {"search": search, "inputs": [source]}
                launch = replace(self._launch("refresh", state), run_id=run_id)
                title = f"Reading {len(batch) - len(missing):,} records from PubMed"
                title += f"; {len(pmids):,} more to go" if pmids else ""
                yield Job(launch, title + left, files, others=self._stored(state))
            gone, unsaved = [], False

    def _compaction(self) -> Iterator[Job]:
        asked = self._request.compact
        if asked and self._draft:
            _log.warning("The corpus can't be compacted until its unfinished work is done")
        if not self.snapshot or self._draft:
            return
        if files := due_for_compaction(self.snapshot, asked):
            launch = self._launch("compact", self._state, replaces=files)
            yield Job(launch, f"Compacting {len(files):,} data files", chosen=files)
        elif asked and self.snapshot.manifest["retired"]:
            yield Job(self._launch("settings", self._state), "Deleting old snapshots")

    def _start(self) -> State:
        if self.snapshot:
            return self._state
        overrides = settings.wanted_overrides(self._request.overrides, None)
        return states.empty_state(self._step) | self._changed_setup(overrides)

    def _stored(self, state: State) -> list[DataFile]:
        return [*(self.snapshot.files if self.snapshot else []), *pending_files(state)]

    def _launch(
        self, kind: Kind, state: State, publish: bool = True, replaces: Sequence[DataFile] = ()
    ) -> Launch:
        from ontobeam.pipeline.runners.launch import runner_name

        release = version("ontobeam")
        if kind in ("refresh", "relink", "rebuild", "retry"):
            state = state | {"releases": list(dict.fromkeys([*state["releases"], release]))}
        dropped = ("kind", "arrival") if publish else ()  # Only a draft has these.
        return Launch(
            self._store,
            kind,
            base=self.snapshot.manifest["run_id"] if self.snapshot else None,
            step=self._step,
            state={key: value for key, value in state.items() if key not in dropped},
            publish=publish,
            replaces=tuple(replaces),
            description={
                "ontobeam_version": release,
                "runner": runner_name(self._beam),
            },
            keep_days=self._request.keep_days,
        )

    @property
    def _state(self) -> State:
        assert self.snapshot
        return self.snapshot.manifest["draft"] or states.published(self.snapshot.manifest)

    @property
    def _draft(self) -> str | None:
        return self._state.get("kind") if self.snapshot else None

    @property
    def _step(self) -> int:
        return self.snapshot.manifest["step"] + 1 if self.snapshot else 1

    @cached_property
    def _files_per_commit(self) -> int:
        from ontobeam.pipeline.runners.launch import is_local

        request = self._request
        usual = 1 if is_local(self._beam) else _FILES_PER_COMMIT_ON_A_CLUSTER
        return request.files_per_commit or (not request.wait and request.max_files) or usual

    @cached_property
    def _beam(self) -> Any:
        from ontobeam.pipeline.runners.launch import pipeline_options

        return pipeline_options(self._request.beam_flags)


def _warn_of_new_vocabularies(old: State, new: State) -> None:
    for kind, was in old["vocabularies"].items():
        now = new["vocabularies"].get(kind, was)
        hashes = ([source.get("sha256") for source in each["sources"]] for each in (was, now))
        if next(hashes) != next(hashes):
            _log.warning(
                "Ids of the type %s may change: it was linked to %s, and will be to %s",
                *(kind, describe_sources(was), describe_sources(now)),
            )
