"""Archives and crawls for tests, and what is read from them."""

import base64
import io
import json
import pickle
import quopri
import random
import tarfile
import zipfile
from pathlib import Path

from roadrunner.errors import PageError
from roadrunner.io.sources import find_pages
from roadrunner.page.limits import Limits

LIMITS = Limits()
PAGE = b"<!DOCTYPE html><html><body><p>Hello</p></body></html>"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)
# Does not compress, so that cutting an archive in half cuts this page.
LONG_PAGE = PAGE + random.Random(0).randbytes(100_000).hex().encode()


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def record(url, body=PAGE, headers="Content-Type: text/html", status="200 OK", kind="response", extra="", before=""):
    """A WARC record. With no status it has no HTTP headers."""
    block = (f"{before}HTTP/1.1 {status}\r\n{headers}\r\n\r\n" if status else before).encode() + body
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{extra}Content-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


def names(*arguments):
    return [source.name for source in find_pages(arguments, LIMITS)]


def outcomes(*arguments, limits=LIMITS, **options):
    """Each page's name with its bytes or its error, read as a worker would."""
    results = []
    for source in find_pages(arguments, limits, **options):
        try:
            results.append((source.name, pickle.loads(pickle.dumps(source)).read(limits).data))
        except PageError as error:
            results.append((source.name, str(error)))
    return results


def wacz(*warcs):
    files = {f"archive/data-{number}.warc.gz": warc for number, warc in enumerate(warcs)}
    return zipped(files | {"datapackage.json": b"{}", "pages/pages.jsonl": b'{"url": "x"}\n'}, zipfile.ZIP_STORED)


def mhtml(url, body=PAGE, coding="quoted-printable", charset=""):
    """As Chrome saves a page, with a frame and an image."""
    coded = {"quoted-printable": quopri.encodestring, "base64": base64.encodebytes, "binary": bytes}[coding](body)
    head = (
        f"From: <Saved by Blink>\r\nSnapshot-Content-Location: {url}\r\nMIME-Version: 1.0\r\n"
        'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="--Part"\r\n\r\n\r\n'
        f"----Part\r\nContent-Type: text/html{charset}\r\nContent-Transfer-Encoding: {coding}\r\n"
        f"Content-Location: {url}\r\n\r\n"
    )
    frame = b"\r\n----Part\r\nContent-Type: text/html\r\n\r\n<html><p>Advert"
    image = b"\r\n----Part\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n\r\n"
    return head.encode() + coded + frame + image + base64.b64encode(PNG) + b"\r\n----Part--\r\n"


def entry(url, body=PAGE, status=200, media_type="text/html", as_base64=False, **notes):
    """A HAR entry."""
    text = {"text": base64.b64encode(body).decode(), "encoding": "base64"} if as_base64 else {"text": body.decode()}
    response = {"status": status, "headers": [], "content": {"mimeType": media_type, **(text if body else {})}}
    return {"request": {"method": "GET", "url": url, "headers": []}, "response": response, **notes}


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}}, indent=1).encode()


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def parquet(*rows):
    import pyarrow.parquet

    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), buffer, row_group_size=2, write_page_checksum=True)
    return buffer.getvalue()
