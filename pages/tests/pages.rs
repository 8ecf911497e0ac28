//! The page shell and the output folder, as a report uses them.

use std::{fs, path::Path};

use dapple_pages::{Error, OutputFolder, Page, png_data_uri};
use maud::html;
use tempfile::tempdir;

/// Each entry as `name=text`, hidden ones too.
fn contents(folder: &Path) -> Vec<String> {
    let entry = |entry: fs::DirEntry| {
        format!("{}={}", entry.file_name().display(), fs::read_to_string(entry.path()).unwrap_or_default())
    };
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).map(entry).collect();
    entries.sort();
    entries
}

#[test]
fn a_title_stays_text_and_a_style_stays_css() {
    let page = Page::new("</title><script>").with_style("a > b {}").render(html! { p { "<i>" } });
    assert!(page.contains("<title>&lt;/title&gt;&lt;script&gt;</title>") && page.contains("<p>&lt;i&gt;</p>"));
    assert!(page.contains("a > b {}</style>") && !page.contains("url(") && !page.contains("://"));
}

#[test]
fn a_data_uri_is_padded_standard_base64() {
    assert_eq!(png_data_uri(b"\x89PNG\xff\xff\xfe"), "data:image/png;base64,iVBOR////g==");
}

#[test]
fn a_folder_is_made_only_when_written_and_keeps_its_other_files() {
    let root = tempdir().unwrap();
    let path = root.path().join("a/b");
    let folder = OutputFolder::check(&path, ["one"]).unwrap();
    assert!(contents(root.path()).is_empty());
    folder.write([("one", "1"), ("other", "kept")]).unwrap();
    assert_eq!(folder.write([("one", "new"), ("two", "2")]).unwrap(), [path.join("one"), path.join("two")]);
    assert_eq!(contents(&path), ["one=new", "other=kept", "two=2"]);
}

#[test]
fn what_is_in_the_way_is_named_at_the_check() {
    let root = tempdir().unwrap();
    let (file, inner) = (root.path().join("file"), root.path().join("inner"));
    fs::write(&file, "").unwrap();
    fs::create_dir(&inner).unwrap();
    for path in [file.clone(), file.join("below")] {
        assert!(matches!(OutputFolder::check(path, ["x"]), Err(Error::NotAFolder(named)) if named == file));
    }
    assert!(matches!(OutputFolder::check(root.path(), ["inner"]), Err(Error::FolderInTheWay(named)) if named == inner));
    for name in ["", "..", "../x", "a/b", "a/"] {
        assert!(matches!(OutputFolder::check(root.path(), [name]), Err(Error::BadName(_))), "{name}");
    }
}

#[test]
fn a_failure_removes_the_folders_that_it_made() {
    let root = tempdir().unwrap();
    let folder = OutputFolder::check(root.path().join("a/b"), ["one"]).unwrap();
    assert!(matches!(folder.write([("one", "1"), ("one", "again")]), Err(Error::BadName(_))));
    assert!(contents(root.path()).is_empty());
}

#[test]
fn a_failure_after_some_files_are_in_place_puts_the_earlier_ones_back() {
    let root = tempdir().unwrap();
    let folder = OutputFolder::check(root.path(), ["one"]).unwrap();
    folder.write([("one", "earlier")]).unwrap();
    // The obstacle appears once every name has been checked.
    let obstruct = std::iter::from_fn(|| {
        fs::create_dir(root.path().join("three")).unwrap();
        None
    });
    let failure = folder.write([("one", "1"), ("two", "2"), ("three", "3")].into_iter().chain(obstruct)).unwrap_err();
    assert!(failure.to_string().contains("three"), "{failure}");
    assert_eq!(contents(root.path()), ["one=earlier", "three="]);
}
