"""Packing the installed Deskwork back into a wheel, with no checkout, build tool or network."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_PACKAGE = Path(__file__).resolve().parent.parent
_WHEEL = b"Wheel-Version: 1.0\nGenerator: deskwork\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
# No `server`: the project that depends on this wheel has a script of that name.
_ENTRY_POINTS = b"[console_scripts]\ndeskwork = deskwork.cli.main:main\n"


def write_wheel(folder: Path) -> Path:
    """The same code gives the same bytes, so a lock's hash of them holds."""
    installed = distribution("openenv-deskwork")
    stem = f"openenv_deskwork-{installed.version}"
    info = f"{stem}.dist-info"
    contents = {
        path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(_PACKAGE.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in ("METADATA", "licenses/LICENSE"):
        contents[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    contents |= {f"{info}/WHEEL": _WHEEL, f"{info}/entry_points.txt": _ENTRY_POINTS}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}-py3-none-any.whl"
    with ZipFile(path, "w") as wheel:
        for name, data in contents.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, ZIP_DEFLATED)
    return path


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
