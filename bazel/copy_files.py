"""Fills a folder from a JSON file that maps each path in it to a file or folder to copy."""

import json
import shutil
import sys
from pathlib import Path


def main(manifest: Path, output: Path) -> None:
    for relative, source in json.loads(manifest.read_text(encoding="utf-8")).items():
        files = Path(source).rglob("*") if Path(source).is_dir() else [Path(source)]
        for file in filter(Path.is_file, files):
            target = output / relative / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
