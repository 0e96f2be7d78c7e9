//! Operations on many matrices and scalars.

use crate::{alike, refused};
use striate::Error;
use striate_kernels::array::Matrix;
use striate_kernels::lineage::Cache;
use striate_kernels::nary::*;
use striate_tests::*;

fn shaped(value: Value<i32>) -> Outcome<((usize, usize), Vec<i32>)> {
    let Value::Matrix(matrix) = value else { return Err("it is a scalar".into()) };
    Ok((matrix.shape(), matrix.to_vec()?))
}

#[test]
fn a_thousand_operands_make_one_result() {
    on_every_device(|device| {
        let all = Matrix::from_slice(device, 2000, 1, &Vec::from_iter(0..2000))?;
        let columns = (0..1000).map(|i| all.slice(2 * i..2 * i + 2)).collect::<striate::Result<Vec<_>>>()?;
        let mut operands = Vec::from_iter(columns.iter().map(Operand::from));
        let cache = Cache::new(1 << 20);
        assert_eq!(shaped(rbind(&operands)?)?, ((2000, 1), Vec::from_iter(0..2000)));
        assert_eq!(
            shaped(cbind(&operands)?)?,
            ((2, 1000), (0..2000).step_by(2).chain((1..2000).step_by(2)).collect())
        );
        operands.splice(500..500, [Operand::from(1); 3000]);
        assert_eq!(shaped(cache.scope(|| sum(&operands))?)?, ((2, 1), vec![1_002_000, 1_003_000]));
        assert_eq!((min(&operands)?.to_vec()?, max(&operands)?.to_vec()?), (vec![0, 1], vec![1998, 1999]));
        assert_eq!(cache.statistics().misses, 1);
        Ok(())
    });
}

#[test]
fn empty_matrices_and_scalars_fit_in() {
    on_devices_and_checked(&[], |device| {
        let a = Matrix::from_slice(device, 2, 2, &[1, 2, 3, 4])?;
        let [none, narrow, flat] = [
            Matrix::filled(device, 0, 0, 0)?,
            Matrix::filled(device, 2, 0, 0)?,
            Matrix::filled(device, 0, 2, 0)?,
        ];
        assert_eq!(
            shaped(cbind(&[(&none).into(), 7.into(), (&narrow).into(), (&a).into()])?)?,
            ((2, 3), vec![7, 1, 2, 7, 3, 4])
        );
        assert_eq!(
            shaped(rbind(&[(&flat).into(), (&a).into(), 7.into(), (&none).into()])?)?,
            ((3, 2), vec![1, 2, 3, 4, 7, 7])
        );
        assert_eq!(shaped(cbind(&[(&flat).into(), (&flat).into()])?)?, ((0, 4), vec![]));
        assert_eq!(shaped(rbind(&[(&none).into()])?)?, ((0, 0), vec![]));
        assert_eq!(shaped(sum(&[(&narrow).into(), 1.into()])?)?, ((2, 0), vec![]));
        assert_eq!(shaped(product(&[(&a).into(), 2.into(), (&a).into()])?)?, ((2, 2), vec![2, 8, 18, 32]));
        Ok(())
    });
}

#[test]
fn scalars_give_a_scalar() -> Outcome {
    let operands = [3.into(), i32::MAX.into(), (-2).into()];
    assert!(matches!((min(&operands)?, max(&operands)?), (Value::Scalar(-2), Value::Scalar(i32::MAX))));
    assert!(matches!((sum(&operands)?, product(&operands)?), (Value::Scalar(i32::MIN), Value::Scalar(6))));
    assert!(matches!(cbind(&operands[..1])?, Value::Scalar(3)));
    assert_eq!(shaped(rbind(&operands)?)?, ((3, 1), vec![3, i32::MAX, -2]));
    assert!(matches!(refused(sum::<i32>(&[]), &["needs an operand"]), Error::InvalidArgument { .. }));
    Ok(())
}

#[test]
fn nan_wins_from_any_place() {
    on_every_device(|device| {
        let nan = f32::NAN;
        let a = Matrix::from_slice(device, 1, 3, &[nan, 1.0, 5.0])?;
        let b = Matrix::from_slice(device, 1, 3, &[2.0, nan, 3.0])?;
        assert!(alike(&min(&[(&a).into(), (&b).into(), 4.0.into()])?.to_vec()?, &[nan, nan, 3.0]));
        assert!(alike(&max(&[4.0.into(), (&a).into(), (&b).into()])?.to_vec()?, &[nan, nan, 5.0]));
        assert!(alike(&max(&[(&b).into(), nan.into(), 9.0.into()])?.to_vec()?, &[nan; 3]));
        assert!(alike(&min(&[1.0.into(), nan.into(), 0.0.into()])?.to_vec()?, &[nan]));
        Ok(())
    });
}

#[test]
fn an_operand_that_does_not_fit_is_named() {
    on_every_device(|device| {
        let a = Matrix::filled(device, 2, 2, 1)?;
        let b = Matrix::filled(device, 3, 2, 1)?;
        let far = Matrix::filled(&checked(), 2, 2, 1)?;
        let operands = [1.into(), (&a).into(), (&a).into(), (&b).into()];
        for result in [cbind(&operands), sum(&operands)] {
            refused(result, &["operand 1 is a 2x2", "operand 3 is a 3x2"]);
        }
        assert!(matches!(
            refused(rbind(&[(&a).into(), (&far).into()]), &["checked", device.spec()]),
            Error::WrongDevice { .. }
        ));
        Ok(())
    });
}
