from pathlib import Path
from typing import Any

from solvers_pkg.arguments import exclusive
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.classification import shuffle_samples, svm_arguments
from solvers_pkg.data.libsvm import libsvm_file, read_libsvm
from solvers_pkg.data.text import existing_file
from solvers_pkg.vi import ElasticNetSVM


class Dataset(BenchDataset):
    """An elastic-net SVM on a named data set, or on your own LIBSVM file.

    Chang and Lin, "LIBSVM: a library for support vector machines", ACM TIST 2(3), 2011.
    """

    name = "libsvm"
    parameters = {"name": [None], "path": [None], "l1": [1e-4], "l2": [1e-4]}

    def files(self) -> list[Path]:
        name = self.settings["name"]
        exclusive(name=name, path=self.path)
        if name is not None:
            return [libsvm_file(name)]
        return [] if self.path is None else [existing_file(self.path)]

    def get_data(self) -> dict[str, Any]:
        if not (files := self.files()):
            return {"skip_reason": "set name (such as a9a), or path to a LIBSVM file"}
        X, y = shuffle_samples(
            *read_libsvm(files[0]), self.get_seed(use_repetition=True)
        )
        arguments = svm_arguments(X, y, self.l1, self.l2)
        return {"problem": ElasticNetSVM, "arguments": arguments}
