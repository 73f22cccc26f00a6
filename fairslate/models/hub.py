"""Find a model's files: in a folder, among earlier downloads, or on Hugging Face."""

import hashlib
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fairslate.core import progress
from fairslate.core.errors import InputError, ModelError
from fairslate.models.loading import require_extra


@dataclass(frozen=True)
class ModelFiles:
    """A model is `tokenizer.json`, the first of `weights` that it has, and those of `extras` that it has.

    `kind` and `flag` name it in messages, and `offline` is further advice for a user with no network.
    With `needs_torch`, safetensors weights are not downloaded for a user who could not run them.
    """

    kind: str
    flag: str
    weights: Sequence[str]
    extras: Sequence[str] = ()
    offline: str = ""
    needs_torch: bool = False

    def find(self, name: str) -> tuple[Path, str]:
        """The model's folder, and its weights within that. Only a first use opens a connection."""
        folder = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser fails on "~nobody")
        if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
            return self.downloaded(name) or self._download(name)
        if weights := next((each for each in self.weights if (folder / each).is_file()), None):
            return folder, weights
        raise InputError(
            f"{self.flag} names the folder {folder}, which has none of {', '.join(self.weights)}."
        )

    def revision(self, name: str) -> str:
        """The commit that a model was downloaded at or, for a folder, a digest of its weights."""
        folder, weights = self.find(name)
        return folder.name if folder.parent.name == "snapshots" else f"sha256:{digest_of(folder / weights)}"

    def downloaded(self, name: str) -> tuple[Path, str] | None:
        """As `find`, for a model that is already on this computer, and otherwise None."""
        from huggingface_hub import try_to_load_from_cache
        from huggingface_hub.errors import HFValidationError

        try:
            found = {each: try_to_load_from_cache(name, each) for each in ("tokenizer.json", *self.weights)}
        except HFValidationError:
            raise InputError(f"{self.flag} {name!r} is neither a folder nor a model's name.") from None
        tokenizer = found["tokenizer.json"]
        weights = [each for each in self.weights if isinstance(found[each], str)]
        return (Path(tokenizer).parent, weights[0]) if isinstance(tokenizer, str) and weights else None

    def _download(self, name: str) -> tuple[Path, str]:
        from huggingface_hub import hf_hub_download, utils

        utils.logging.set_verbosity_error()
        utils.disable_progress_bars()
        try:
            sizes = ((each, size) for each in self.weights if (size := _size_of(name, each)) is not None)
            weights, size = next(sizes, ("", 0))
            if not weights:
                raise InputError(
                    f"{self.flag} {name!r} is no folder, and Hugging Face has no open model of that name "
                    f"with {' or '.join(self.weights)}."
                )
            if self.needs_torch and weights.endswith(".safetensors"):
                require_extra()
            # A large ONNX model keeps its weights in a second file.
            size += _size_of(name, beside := f"{weights}_data") or 0
            logging.getLogger("fairslate").warning(
                f"Downloading the {self.kind} {name} from Hugging Face ({size / 1e6:,.0f} MB). "
                "This happens once, and none of your texts are sent."
            )
            with progress.step(f"Downloading {name}"):
                others = [
                    each
                    for each in ("tokenizer.json", *self.extras, beside)
                    if _size_of(name, each) is not None
                ]
                # The weights come last, so that to have them is to have everything.
                for file in (*others, weights):
                    path = Path(hf_hub_download(name, file))
        except InputError:
            raise
        except Exception as error:  # The classes of a failed connection change with the Hub's HTTP library.
            raise ModelError(
                f"The {self.kind} {name} could not be downloaded from Hugging Face ({type(error).__name__}). "
                f"The first use needs a connection. Without one, give {self.flag} a folder that holds the "
                f"model{self.offline}."
            ) from error
        return path.parents[weights.count("/")], weights


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _size_of(name: str, file: str) -> int | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        return get_hf_file_metadata(hf_hub_url(name, file)).size or 0
    except HfHubHTTPError as error:
        if error.response.status_code in (401, 403, 404):
            return None
        raise
