"""Train the shipped grading model. models/grade.md has the command."""

import argparse
from contextlib import closing
from pathlib import Path

from joblib import Parallel, delayed

from crashguard.appq.built.grading.fit import Example, accuracy_table, train
from crashguard.appq.built.grading.labels import Listing
from crashguard.appq.built.grading.source_tree import read_source
from crashguard.appq.built.grading.vector import Subject
from crashguard.appq.rated.labels import read_labels
from crashguard.appq.rated.releases import Release, first_releases
from crashguard.appq.sources import commit_files
from crashguard.git.objects import BlobReader
from crashguard.git.repository import repository_at
from crashguard.report.document import Document, as_text


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", help="a table with package, repo and first_build_commit")
    parser.add_argument("labels", help="a table with package, DownloadsPerYear and CalculatedRating")
    parser.add_argument("clones", type=Path, help="holds OWNER+NAME for each app; missing ones are cloned")
    parser.add_argument("output", help="the model file")
    parser.add_argument("--offline", action="store_true", help="leave out the apps that have no clone")
    options = parser.parse_args(arguments)
    labels = read_labels(options.labels).query("rating > 0").to_dict("index")  # 0 means that nobody rated it
    releases = [
        r for r in first_releases(options.repos, options.clones, options.offline).releases if r.package in labels
    ]
    subjects = Parallel(-1)(map(delayed(_read), releases))
    examples = [
        Example(subject, Listing("", {str(name): value for name, value in labels[subject.app.package].items()}))
        for subject in subjects
        if subject.graph.views
    ]
    description = f"trained on the layouts of {len(examples)} open-source apps at their first release"
    accuracies = train(examples, "static", description, options.output)
    print(as_text(Document(description, [accuracy_table(accuracies)])))


def _read(release: Release) -> Subject:
    with closing(BlobReader(repo := repository_at(str(release.clone)))) as reader:
        return Subject(*read_source(commit_files(repo, release.commit, reader), release.package))


if __name__ == "__main__":
    main()
