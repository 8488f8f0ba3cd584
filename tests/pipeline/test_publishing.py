import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to

from ontobeam.pipeline import Annotate


def test_workers_use_the_copies_in_artifacts(vocab, tmp_path):
    annotate = Annotate(vocab[0], artifacts=tmp_path)
    pipeline = beam.Pipeline("FnApiRunner")
    documents = pipeline | beam.Create([("1", "Patients had gout.")]) | annotate
    links = documents | beam.FlatMap(lambda document: [m.concept_id for m in document.mentions])
    assert_that(links, equal_to(["T:D21"]))
    [graph] = tmp_path.glob("*/vectors.hnsw")
    whole = graph.read_bytes()
    graph.unlink()
    with pytest.raises(Exception, match=graph.parent.name):
        pipeline.run().wait_until_finish()
    graph.write_bytes(whole)
    pipeline.run().wait_until_finish()


@pytest.mark.parametrize(("runner", "copies"), [("FlinkRunner", 1), ("DirectRunner", 0)])
def test_a_clusters_temp_location_is_the_default(vocab, tmp_path, runner, copies):
    pipeline = beam.Pipeline(runner, PipelineOptions([], temp_location=str(tmp_path)))
    pipeline | beam.Create([("1", "Gout.")]) | Annotate(vocab[0])
    assert len([*tmp_path.glob("ontobeam/*/vectors.hnsw")]) == copies
