"""The reader's name in release 0.2.0, when it read MONDO alone."""

from ontobeam.ontology.readers.cellxgene import read_cellxgene

read_packaged_mondo = read_cellxgene
